apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-2125}
spec:
  duration: 1m59s
  seed: 2125
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 38s, do: fault, call: NodeUnstageVolume, result: error, code: Unavailable, for: 7s}
    - {at: 38s, do: rolloutRestart, object: statefulset/db}
    - {at: 41s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountDevice, outcome: failed, volume: data-db-0}, nth: 2, after: 50ms, do: delete, object: pod/db-0}
    - {when: {what: UnmountDevice, outcome: failed, volume: data-db-0}, do: fault, call: NodeUnstageVolume, result: error, for: 8s}
    - {at: 1m12s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m39s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountDevice, outcome: started}, after: 750ms, do: delete, object: pod/db-0}
    - {when: {what: UnmountDevice, outcome: started, volume: data-db-0}, do: partition, node: "${node}", for: 12m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
