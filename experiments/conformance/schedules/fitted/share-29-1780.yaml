apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-1780}
spec:
  duration: 57s
  seed: 1780
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 34s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {at: 0s, do: restart, process: attacher}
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
