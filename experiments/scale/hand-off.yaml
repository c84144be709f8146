apiVersion: volsim/v1
kind: Scenario
metadata: {name: hand-off}
spec:
  description: Three nodes, one disk handed over, twenty minutes. It measures how many small runs a sweep can make.
  duration: 20m
  nodes: [{name: node, count: 3}]
  timeline: [{at: 2m..5m, do: drain, node: "${nodeOf:db-0}"}]
  expect:
    pods: [{name: db-0, nth: 2, status: Running}]
    records: [{what: DiskAttached, count: 2}]
  variants:
    - {name: status-on-change, strategies: [status-on-change]}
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
