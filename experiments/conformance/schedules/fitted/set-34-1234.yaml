apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1234}
spec:
  duration: 2m7s
  seed: 1234
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m15s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m30s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountDevice, outcome: ok, volume: data-db-0}, after: 5s, do: fault, call: UpdatePodStatus, result: slow, delay: 5s, times: 3, for: 25s}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
