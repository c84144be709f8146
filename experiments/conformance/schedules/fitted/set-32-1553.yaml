apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-1553}
spec:
  duration: 29s
  seed: 1553
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, code: Unavailable, times: 1, for: 2m30s}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, do: partition, node: "${node}", for: 3m30s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
