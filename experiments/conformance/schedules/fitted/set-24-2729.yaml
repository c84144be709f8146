apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-2729}
spec:
  duration: 2m26s
  seed: 2729
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 50s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m26s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, after: 6s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, after: 1m15s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
