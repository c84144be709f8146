apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1204}
spec:
  duration: 2m21s
  seed: 1204
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 46s, do: rolloutRestart, object: statefulset/db}
    - {when: {what: UnmountVolume, outcome: ok, pod: db-0}, after: 50ms, do: fault, call: UpdateNodeStatus, result: timeout, takesEffect: true, times: 1, for: 10s}
    - {at: 47s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 48s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 1m24s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 2m1s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, nth: 2, do: fault, call: UpdatePodStatus, result: timeout, takesEffect: true, for: 3m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
