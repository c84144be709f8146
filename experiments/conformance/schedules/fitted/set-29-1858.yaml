apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-1858}
spec:
  duration: 1m23s
  seed: 1858
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 46s, do: fault, call: NodeUnpublishVolume, result: error, times: 3, for: 1m45s}
    - {at: 46s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, after: 15s, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 1m45s, for: 45s}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, after: 3s, do: restart, process: kubelet, node: "${node}"}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, do: restart, process: kubelet, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
