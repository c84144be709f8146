apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-2134}
spec:
  duration: 2m29s
  seed: 2134
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m17s, do: delete, object: pod/db-0}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, nth: 2, do: drain, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
