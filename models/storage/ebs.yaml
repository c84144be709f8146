description: A cloud disk that one machine has at a time, and that a detach takes away.
set:
  storage.driver: ebs.csi.aws.com
  storage.attachRequired: true
  storage.exclusive: true
  storage.detachCutsAccess: true
  storage.attachTime:
    value: 4s..6s
    cited: about 5 s in https://github.com/aws/karpenter-provider-aws/blob/04fdfbfdf5dfc84b07205ef14f070695d0a60757/designs/statefulset-disruption.md; the spread is assumed
  storage.detachTime:
    value: 8s..12s
    cited: about 10 s in https://github.com/aws/karpenter-provider-aws/blob/04fdfbfdf5dfc84b07205ef14f070695d0a60757/designs/statefulset-disruption.md; the spread is assumed
  storage.refusalTime: {value: 100ms..300ms, assumed: one cloud API call}
  storage.stageTime: {value: 200ms..800ms, assumed: a filesystem check and a mount}
  storage.publishTime: {value: 3ms..20ms, assumed: a bind mount}
  storage.unpublishTime: {value: 3ms..20ms, assumed: an unmount}
  storage.unstageTime: {value: 50ms..200ms, assumed: a flush and an unmount}
  storage.fenceTime: {value: 5s..10s, assumed: about as long as a detach}
