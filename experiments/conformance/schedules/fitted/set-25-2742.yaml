apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-2742}
spec:
  duration: 2m4s
  seed: 2742
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 54s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m11s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 1m16s, do: fault, call: UpdateNodeStatus, result: slow, delay: 20s, for: 9m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
