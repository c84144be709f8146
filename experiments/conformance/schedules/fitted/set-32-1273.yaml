apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-1273}
spec:
  duration: 1m17s
  seed: 1273
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, nth: 2, do: delete, object: pod/db-0}
    - {when: {what: StartContainer, outcome: ok, pod: db-0}, do: drain, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
