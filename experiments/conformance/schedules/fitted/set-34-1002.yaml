apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1002}
spec:
  duration: 1m44s
  seed: 1002
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 51s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m15s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 1m8s, do: fault, call: GetVolumeAttachment, result: timeout, for: 15m20s}
    - {when: {what: DetachVolume, outcome: ok, volume: data-db-0}, after: 5s, do: fault, call: WatchNodes, watcher: kubelet, result: slow, delay: 40s, for: 35s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
