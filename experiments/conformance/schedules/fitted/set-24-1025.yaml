apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-1025}
spec:
  duration: 1m25s
  seed: 1025
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 38s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, do: fault, call: WatchNodes, watcher: kubelet, result: slow, delay: 8m, for: 35s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
