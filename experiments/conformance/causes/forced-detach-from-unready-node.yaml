apiVersion: volsim/v1
kind: Scenario
metadata: {name: forced-detach-from-unready-node}
spec:
  description: A running pod is deleted by force while its node is cut off.
  duration: 7m30s
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: partition, node: node-a}
    - {at: 30s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 35s, do: delete, object: pod/db-0, force: true}
  expect: {findings: [DetachedWhileMounted, MountLostUnderContainer]}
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
