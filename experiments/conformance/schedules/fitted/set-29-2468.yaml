apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-2468}
spec:
  duration: 31s
  seed: 2468
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: AttachVolume, outcome: ok, volume: data-db-0}, after: 3s, do: restart, process: controller, downFor: 9m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
