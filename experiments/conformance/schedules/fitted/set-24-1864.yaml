apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-1864}
spec:
  duration: 2m8s
  seed: 1864
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m14s, do: fault, call: ControllerUnpublishVolume, result: error, takesEffect: true, times: 3, for: 9s}
    - {at: 1m14s, do: delete, object: pod/db-0, force: true}
    - {when: {what: DetachVolume, outcome: ok}, after: 1s, do: fault, call: GetNode, result: slow, delay: 2m30s, for: 8s}
    - {when: {what: DetachVolume, outcome: failed, volume: data-db-0}, do: fault, call: PatchNodeStatus, result: timeout, takesEffect: true, for: 12s}
    - {when: {what: DetachVolume, outcome: failed, volume: data-db-0}, do: delete, object: pod/db-0, force: true}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
