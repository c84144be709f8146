apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-1872}
spec:
  duration: 2m4s
  seed: 1872
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m9s, do: fault, call: NodeUnstageVolume, result: error, for: 6s}
    - {at: 1m9s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m11s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountDevice, outcome: failed, volume: data-db-0}, after: 500ms, do: scale, object: statefulset/db, replicas: 0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
