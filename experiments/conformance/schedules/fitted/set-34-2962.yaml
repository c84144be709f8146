apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-2962}
spec:
  duration: 1m22s
  seed: 2962
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: slow, delay: 20s, for: 25s}
    - {when: {what: MountVolume, outcome: started, pod: db-0}, do: restart, process: csi-node, node: "${node}"}
    - {when: {what: MountVolume, outcome: started, volume: data-db-0}, nth: 2, after: 2.5s, do: restart, process: kubelet, node: "${node}"}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, after: 15s, do: scale, object: statefulset/db, replicas: 1}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
