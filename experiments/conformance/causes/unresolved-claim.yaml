apiVersion: volsim/v1
kind: Scenario
metadata: {name: unresolved-claim}
spec:
  description: The kubelet restarts while it cannot read the claim of a running pod.
  duration: 2m
  kubernetes: "1.34.3"
  set: {findings.patience: 1m}
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: fault, call: GetPersistentVolumeClaim, result: error, for: 40s}
    - {at: 25s, do: restart, process: kubelet, node: node-a}
  expect: {findings: [MountLostUnderContainer]}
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
