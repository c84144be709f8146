apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-2718}
spec:
  duration: 1m36s
  seed: 2718
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m10s, do: delete, object: pod/db-0}
    - {when: {what: UnmountDevice, outcome: started, volume: data-db-0}, after: 3s, do: reboot, node: "${node}", downFor: 14m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
