apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-2749}
spec:
  duration: 2m11s
  seed: 2749
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m11s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: AttachVolume, outcome: ok, volume: data-db-0}, nth: 2, after: 100ms, do: partition, node: "${node}", for: 7s}
    - {when: {what: AttachVolume, outcome: ok, volume: data-db-0}, nth: 2, after: 1s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: AttachVolume, outcome: ok, volume: data-db-0}, nth: 2, after: 4s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
