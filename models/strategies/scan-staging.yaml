description: A restarted kubelet also looks for staged volumes that no pod directory leads to.
set:
  reconstruction.scansStaging: true
