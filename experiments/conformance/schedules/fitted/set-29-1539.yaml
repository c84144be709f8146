apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-1539}
spec:
  duration: 2m25s
  seed: 1539
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 37s, do: fault, call: ControllerUnpublishVolume, result: slow, delay: 2m30s, for: 9s}
    - {at: 37s, do: delete, object: pod/db-0}
    - {at: 39s, do: delete, object: pod/db-0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
