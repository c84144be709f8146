apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-2651}
spec:
  duration: 54s
  seed: 2651
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 29s, do: delete, object: pod/web-*}
    - {at: 31s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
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
