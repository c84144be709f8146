apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-1032}
spec:
  duration: 2m17s
  seed: 1032
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 50s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m45s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: DetachVolume, outcome: ok, volume: data-db-0}, after: 750ms, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m4s, do: scale, object: statefulset/db, replicas: 0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
