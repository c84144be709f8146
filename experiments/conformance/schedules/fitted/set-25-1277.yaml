apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-1277}
spec:
  duration: 1m50s
  seed: 1277
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m, do: delete, object: pod/db-0}
    - {when: {what: UnmountDevice, outcome: ok}, after: 1s, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 1s, for: 2s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
