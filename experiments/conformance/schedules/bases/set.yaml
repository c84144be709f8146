apiVersion: volsim/v1
kind: Scenario
metadata: {name: set}
spec:
  description: One StatefulSet with a disk, on two nodes.
  duration: 2m
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
