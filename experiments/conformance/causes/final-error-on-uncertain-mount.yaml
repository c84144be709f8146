apiVersion: volsim/v1
kind: Scenario
metadata: {name: final-error-on-uncertain-mount}
spec:
  description: A stage mounts but times out, the next gets a final error, and the pod leaves.
  duration: 100s
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error}
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, code: DeadlineExceeded, takesEffect: true, times: 1}
    - {at: 35s, do: scale, object: statefulset/db, replicas: 0}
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
