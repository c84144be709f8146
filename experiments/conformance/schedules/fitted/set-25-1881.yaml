apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-1881}
spec:
  duration: 1m
  seed: 1881
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 38s, do: fault, call: NodeUnpublishVolume, result: error, for: 2m30s}
    - {at: 38s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: failed, volume: data-db-0}, after: 750ms, do: reboot, node: "${node}", downFor: 1m15s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
