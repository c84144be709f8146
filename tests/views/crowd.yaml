apiVersion: volsim/v1
kind: Scenario
metadata: {name: crowd}
spec:
  duration: 10m
  nodes: [{name: worker, count: 30}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, volume: data-db-217, result: error}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 300
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
