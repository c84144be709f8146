apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-2373}
spec:
  duration: 1m58s
  seed: 2373
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m10s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: UnmountVolume, outcome: ok, pod: db-0}, do: delete, object: pod/db-0, force: true}
    - {at: 1m13s, do: delete, object: pod/db-0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
