apiVersion: volsim/v1
kind: Scenario
metadata: {name: plugin-restart}
spec:
  description: A publish mounts but times out, the plugin is down for its retry, and the pod leaves.
  duration: 3m
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: error, code: DeadlineExceeded, takesEffect: true}
    - {at: 25s, do: restart, process: csi-node, node: node-a, downFor: 40s, crash: true}
    - {at: 55s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 57s, do: delete, object: pod/db-0, force: true}
  expect: {findings: [LeakedMount, OrphanedDirectory, RetryLoop]}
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
