apiVersion: volsim/v1
kind: Scenario
metadata: {name: mount-in-flight-forgotten}
spec:
  description: The kubelet stops during a stage, and the pod is gone when it is back.
  duration: 100s
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: slow, delay: 20s, times: 1}
    - {when: {what: NodeStageVolume, outcome: started}, after: 1s, do: restart, process: kubelet, node: node-a, downFor: 30s}
    - {at: 25s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 27s, do: delete, object: pod/db-0, force: true}
  expect: {findings: [DetachedWhileMounted, LeakedMount]}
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
