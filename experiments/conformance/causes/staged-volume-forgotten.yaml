apiVersion: volsim/v1
kind: Scenario
metadata: {name: staged-volume-forgotten}
spec:
  description: The kubelet restarts between an unpublish and the unstage.
  duration: 90s
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, do: restart, process: kubelet, node: node-a}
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
