apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-2604}
spec:
  duration: 58s
  seed: 2604
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 31s, do: scale, object: deployment/web, replicas: 0}
    - {at: 33s, do: scale, object: deployment/web, replicas: 1}
    - {at: 33s, do: scale, object: deployment/web, replicas: 0}
    - {at: 36s, do: scale, object: deployment/web, replicas: 1}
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
