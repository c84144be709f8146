apiVersion: volsim/v1
kind: Scenario
metadata: {name: healthy-statefulset}
spec:
  description: One StatefulSet with a disk, on three nodes. Nothing goes wrong until `volsim explore` adds faults.
  duration: 10m
  nodes: [{name: node-a}, {name: node-b}, {name: node-c}]
  expect:
    pods: [{name: db-0, status: Running}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce]}
