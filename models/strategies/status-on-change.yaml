description: A kubelet reports a change in its volumes in use at once.
set:
  nodeStatus.onChange: true
