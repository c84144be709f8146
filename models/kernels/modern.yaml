description: Linux 5.8 or later. Only a mount point in the caller's own namespace is busy.
set:
  kernel.busyInAnyNamespace: false
  kernel.hasStatx: true
