apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-1253}
spec:
  duration: 39s
  seed: 1253
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: MountVolume, outcome: started, volume: data-db-0}, after: 1s, do: crashContainer, object: pod/db-0}
    - {at: 0s, do: fault, call: WatchVolumeAttachments, watcher: control-plane, result: slow, delay: 5s, for: 15s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
