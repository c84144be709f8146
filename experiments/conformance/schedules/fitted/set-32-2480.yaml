apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-2480}
spec:
  duration: 2m18s
  seed: 2480
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 46s, do: fault, call: NodeUnstageVolume, result: error, code: Unavailable, for: 25s}
    - {at: 46s, do: drain, node: "${nodeOf:db-0}"}
    - {at: 51s, do: rolloutRestart, object: statefulset/db}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
