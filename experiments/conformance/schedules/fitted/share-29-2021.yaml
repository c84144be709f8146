apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-2021}
spec:
  duration: 2m5s
  seed: 2021
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 40s, do: fault, call: NodeUnstageVolume, result: error, for: 15m}
    - {at: 40s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: UnmountDevice, outcome: failed, volume: data}, do: partition, node: "${node}", for: 2m}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
