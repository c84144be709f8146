apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-3071}
spec:
  duration: 1m54s
  seed: 3071
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m16s, do: fault, call: NodeStageVolume, result: slow, delay: 3m, times: 3, for: 13m4s}
    - {at: 1m16s, do: delete, object: pod/db-0}
    - {at: 1m20s, do: drain, node: node-a}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
