description: RHEL 7 with fs.may_detach_mounts=0. A mount point in any namespace is busy.
set:
  kernel.busyInAnyNamespace: true
  kernel.hasStatx: false
