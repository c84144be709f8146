apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-1784}
spec:
  duration: 1m42s
  seed: 1784
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 45s, do: drain, node: "${nodeOf:web-*}"}
    - {at: 45s, do: partition, node: "${nodeOf:web-*}", for: 35s}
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
