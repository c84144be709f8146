apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-3037}
spec:
  duration: 1m47s
  seed: 3037
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 50s, do: fault, call: ControllerUnpublishVolume, result: error, code: Unavailable, times: 1, for: 15m20s}
    - {at: 50s, do: delete, object: pod/db-0, force: true}
    - {when: {what: DetachVolume, outcome: failed, volume: data-db-0}, after: 1s, do: reboot, node: "${node}", downFor: 25s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
