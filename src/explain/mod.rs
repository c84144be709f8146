//! Why things are as they are: what a pod waits for, and the chain of causes behind a finding.
