apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-2454}
spec:
  duration: 2m13s
  seed: 2454
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m20s, do: delete, object: pod/db-0, force: true}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, after: 22s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
