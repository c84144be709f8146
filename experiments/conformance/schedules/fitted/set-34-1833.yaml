apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1833}
spec:
  duration: 1m35s
  seed: 1833
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: error, for: 1m}
    - {when: {what: MountVolume, outcome: failed, volume: data-db-0}, do: reboot, node: "${node}", downFor: 20s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
