description: The kubelet lab's mock CSI driver, with a tmpfs for each volume, and its stand-in for a disk that attaches.
set:
  storage.driver: mock.csi.example
  storage.attachRequired: true
  storage.exclusive: true
  storage.holdsWhileStopping: false
  storage.detachCutsAccess: false
  storage.locks: false
  storage.attachTime: {value: 1s, cited: ATTACH_SECONDS in cluster.py}
  storage.detachTime: {value: 1s, cited: ATTACH_SECONDS in cluster.py}
  storage.refusalTime: {value: 1s, cited: ATTACH_SECONDS in cluster.py}
  storage.stageTime: {value: 3ms..20ms, assumed: one run of mount}
  storage.publishTime: {value: 3ms..20ms, assumed: one run of mount}
  storage.unpublishTime: {value: 3ms..20ms, assumed: one run of umount}
  storage.unstageTime: {value: 3ms..20ms, assumed: one run of umount}
