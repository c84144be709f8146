apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-1582}
spec:
  duration: 1m53s
  seed: 1582
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 29s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, for: 25s}
    - {at: 29s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 43s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 48s, do: fault, call: WatchPods, watcher: control-plane, result: slow, delay: 35s, for: 25s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
