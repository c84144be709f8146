apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-24-1545}
spec:
  duration: 1m41s
  seed: 1545
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 42s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m11s, do: scale, object: statefulset/db, replicas: 1}
    - {when: {what: UnmountDevice, outcome: started}, do: restart, process: kubelet, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
