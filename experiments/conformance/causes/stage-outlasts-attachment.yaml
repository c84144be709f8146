apiVersion: volsim/v1
kind: Scenario
metadata: {name: stage-outlasts-attachment}
spec:
  description: The kubelet restarts during a slow stage, and the disk is detached before that ends.
  duration: 3m
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: slow, delay: 80s, times: 1}
    - {when: {what: NodeStageVolume, outcome: started}, after: 1s, do: restart, process: kubelet, node: node-a, downFor: 20s}
    - {at: 20s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 22s, do: delete, object: pod/db-0, force: true}
    - {at: 110s, do: scale, object: statefulset/db, replicas: 1}
  expect: {findings: []}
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
