apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-2706}
spec:
  duration: 1m45s
  seed: 2706
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m, do: delete, object: pod/db-0}
    - {at: 1m7s, do: restart, process: csi-node, node: "${nodeOf:db-0}", downFor: 9m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
