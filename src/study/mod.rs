//! Many runs: checking, comparing, exploring and shrinking.
