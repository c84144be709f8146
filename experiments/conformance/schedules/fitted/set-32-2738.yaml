apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-2738}
spec:
  duration: 2m26s
  seed: 2738
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 40s, do: fault, call: NodeUnpublishVolume, result: error, for: 10m}
    - {at: 40s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m48s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 1m1s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 2m6s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
