apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-1242}
spec:
  duration: 1m37s
  seed: 1242
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 39s, do: fault, call: NodeUnstageVolume, result: error, for: 7s}
    - {at: 39s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: UnmountDevice, outcome: failed, volume: data-db-0}, after: 1s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountDevice, outcome: failed, volume: data-db-0}, after: 2s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
