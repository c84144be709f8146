apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-2161}
spec:
  duration: 2m30s
  seed: 2161
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: timeout, for: 13m}
    - {when: {what: MountVolume, outcome: started, volume: data-db-0}, do: restart, process: controller, downFor: 30s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
