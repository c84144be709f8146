apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-2490}
spec:
  duration: 2m
  seed: 2490
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: error, for: 16m20s}
    - {when: {what: MountVolume, outcome: started, volume: data-db-0}, after: 2.5s, do: drain, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
