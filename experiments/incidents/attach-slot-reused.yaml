apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-slot-reused}
spec:
  description: >-
    A node is at its attach limit, with a pod waiting for it. Another pod goes, and the scheduler, which
    counts the volumes of pods, gives its slot away while the disk is still attached. The backend refuses
    the extra attach, which backs off.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/126502
    - https://github.com/kubernetes-sigs/azuredisk-csi-driver/issues/2851
    - https://github.com/kubernetes/kubernetes/pull/127757
  duration: 10m
  kubernetes: "1.30"
  nodes: [{name: node-a, attachLimit: 26, attachSlots: 26}]
  timeline:
    - at: 2m
      do: apply
      manifest:
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: late}
        spec:
          replicas: 1
          template:
            spec:
              containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
    - {at: 3m, do: scale, object: statefulset/db, replicas: 25}
  expect:
    pods: [{name: late-0, running: 3m..4m30s}]
    records:
      - {what: PodUnschedulable, pod: late-0, message: "exceed max volume count"}
      - {what: AttachmentGone, after: {what: AttachmentCreated, volume: data-late-0}}
      - {what: Event, reason: FailedAttachVolume, pod: late-0, message: ResourceExhausted}
  variants:
    - name: upstream-fix
      description: From 1.32 the scheduler counts VolumeAttachments too.
      set: {scheduler.countsAttachments: true}
      expect: &clean
        pods: [{name: late-0, running: 3m..4m}]
        records: [{what: AttachVolume, outcome: failed, count: 0}]
    - name: spare-slot
      description: The node advertises one slot fewer than it has.
      nodes: [{name: node-a, attachLimit: 26, attachSlots: 27}]
      expect: *clean
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 26
  podManagementPolicy: Parallel
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
