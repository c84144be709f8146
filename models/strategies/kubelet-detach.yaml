description: Each kubelet attaches and detaches its own node's volumes.
set:
  attach.owner: kubelet
  csi.kubeletAttach: true
