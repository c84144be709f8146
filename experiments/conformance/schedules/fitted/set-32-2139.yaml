apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-2139}
spec:
  duration: 2m11s
  seed: 2139
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 26s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m40s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: StartContainer, outcome: started, pod: db-0}, nth: 2, do: restart, process: kubelet, node: "${node}", downFor: 4m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
