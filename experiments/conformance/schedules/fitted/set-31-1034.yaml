apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-1034}
spec:
  duration: 2m4s
  seed: 1034
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 55s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, times: 3, for: 1m30s}
    - {at: 55s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m30s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 55s, do: delete, object: pod/db-0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
