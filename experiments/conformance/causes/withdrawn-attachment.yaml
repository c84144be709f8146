apiVersion: volsim/v1
kind: Scenario
metadata: {name: withdrawn-attachment}
spec:
  description: The controller sees Nodes late, while a disk leaves a node and comes back.
  duration: 4m
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 25s, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 40s, for: 1m}
    - {when: {what: DetachVolume, outcome: ok}, do: scale, object: statefulset/db, replicas: 1}
  expect: {findings: [StuckStarting]}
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
