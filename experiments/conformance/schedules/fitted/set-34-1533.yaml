apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1533}
spec:
  duration: 1m
  seed: 1533
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, for: 35s}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, nth: 2, after: 5s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, nth: 2, after: 18s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, after: 5s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
