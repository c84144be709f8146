apiVersion: volsim/v1
kind: Scenario
metadata: {name: fsgroup-walk}
spec:
  description: >-
    A pod has an fsGroup and a volume with a million files. Every mount gives each file that group before
    any container starts, so the attach is quick and the pod then reports timeouts for eight minutes, at
    every start.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/69699
    - https://github.com/kubernetes/enhancements/tree/master/keps/sig-storage/695-skip-permission-change
    - https://github.com/google/syzkaller/pull/7683
  duration: 30m
  kubernetes: "1.27"
  set: {storage.files: 1000000}
  nodes: [{name: node-a}]
  timeline: [{at: 15m, do: delete, object: pod/db-0}]
  expect:
    pods: [{name: db-0, nth: 1, running: 7m..10m}, {name: db-0, nth: 2, running: 22m..25m}]
    records:
      - {what: AttachVolume, outcome: ok, first: ..10s}
      - {what: Event, reason: FailedMount, message: "unmounted volumes=[data]", until: 15m, count: 3..4}
  variants:
    - name: on-root-mismatch
      description: The policy skips the walk when the root has the group. The first mount is still slow.
      manifests:
        - apiVersion: apps/v1
          kind: StatefulSet
          metadata: {name: db}
          spec:
            replicas: 1
            template:
              spec:
                securityContext: {fsGroup: 2000, fsGroupChangePolicy: OnRootMismatch}
                containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
            volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
      expect:
        pods: [{name: db-0, nth: 1, running: 7m..10m}, {name: db-0, nth: 2, running: 15m..15m45s}]
    - name: driver-applies-group
      description: A driver can take the job over.
      set: {storage.appliesFsGroup: true}
      expect:
        pods: [{name: db-0, nth: 1, running: ..20s}]
    - name: progress-events
      description: From 1.33 the wait is at least explained.
      kubernetes: "1.33"
      expect:
        records: [{what: Event, reason: VolumePermissionChangeInProgress, until: 15m, count: 8}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      securityContext: {fsGroup: 2000}
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
