apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-1565}
spec:
  duration: 2m27s
  seed: 1565
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m2s, do: fault, call: NodeUnpublishVolume, result: error, for: 6m}
    - {at: 1m2s, do: delete, object: pod/db-0, force: true}
    - {when: {what: UnmountVolume, outcome: failed, volume: data-db-0}, do: rolloutRestart, object: statefulset/db}
    - {when: {what: UnmountVolume, outcome: failed, volume: data-db-0}, do: partition, node: "${node}", for: 16m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
