apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-2473}
spec:
  duration: 2m28s
  seed: 2473
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m3s, do: fault, call: NodeUnpublishVolume, result: error, for: 9m}
    - {at: 1m3s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, do: restart, process: csi-node, node: "${node}"}
    - {at: 1m3s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: failed, volume: data-db-0}, after: 1m, do: restart, process: csi-node, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
