apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-1026}
spec:
  duration: 2m11s
  seed: 1026
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 27s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 50s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountDevice, outcome: started}, do: partition, node: "${node}", for: 45s}
    - {at: 1m13s, do: rolloutRestart, object: statefulset/db}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
