apiVersion: volsim/v1
kind: Scenario
metadata: {name: forced-detach-from-ready-node}
spec:
  description: The controller sees Nodes late, and takes one that has recovered for not Ready.
  duration: 8m
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeUnstageVolume, result: error}
    - {at: 25s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 40s, do: partition, node: node-a, for: 80s}
    - {at: 115s, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 6m, for: 1m}
  expect: {findings: [DetachedWhileMounted, RetryLoop]}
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
