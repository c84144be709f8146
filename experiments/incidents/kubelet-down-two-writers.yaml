apiVersion: volsim/v1
kind: Scenario
metadata: {name: kubelet-down-two-writers}
spec:
  description: >-
    A kubelet is down while its containers go on writing. The pod is removed by force, and after six minutes
    the controller takes a node that is not Ready for one that has stopped, and moves the volume. What
    follows depends on the backend.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/120328
    - https://github.com/kubernetes/kubernetes/pull/120344
    - https://github.com/ceph/ceph-csi/issues/578
    - https://github.com/rook/rook/issues/11201
  duration: 25m
  kubernetes: "1.30"
  storage: iscsi
  # The second node joins late, so that the pod starts on the first.
  nodes: [{name: node-a}, {name: node-b, joinsAt: 1m}]
  timeline:
    - {at: 2m, do: stop, process: kubelet, node: node-a}
    - {at: 4m, do: delete, object: pod/db-0, force: true}
  expect:
    findings: [DetachedWhileMounted, TwoWriters]
    pods: [{name: db-0, nth: 2, node: node-b, running: 10m..10m15s}]
    records: [{what: NodeUnpublishVolume, count: 0}, {what: DetachVolume, outcome: ok, forced: true}]
  variants:
    - name: rbd
      description: >-
        Ceph's driver refuses to stage while the old client is connected, so the new pod waits for an
        operator.
      storage: rbd
      expect:
        findings: [DetachedWhileMounted, StuckStarting, RetryLoop]
        records: [{what: MountVolume, outcome: failed, message: "is still being used", retryAfter: 2m2s}]
    - name: timer-off
      description: With the timer off, as 1.30 allows, the data is safe and the new pod waits.
      set: {forceDetach.policy: never}
      expect:
        findings: [StuckStarting]
        records: [{what: DetachVolume, count: 0}]
    - name: fenced
      description: >-
        The storage system cuts the old node off first. Its container loses the mount, and there is one
        writer.
      set: {forceDetach.fence: true}
      expect:
        findings: [DetachedWhileMounted, MountLostUnderContainer]
        pods: [{name: db-0, nth: 2, status: Running}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
