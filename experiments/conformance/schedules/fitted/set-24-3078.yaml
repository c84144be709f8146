apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-3078}
spec:
  duration: 1m4s
  seed: 3078
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: MountVolume, outcome: started, pod: db-0}, do: delete, object: pod/db-0}
    - {at: 15s, do: delete, object: pod/db-0, force: true}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, do: delete, object: pod/db-0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
