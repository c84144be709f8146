apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-1444}
spec:
  duration: 58s
  seed: 1444
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 28s, do: fault, call: NodeUnpublishVolume, result: timeout, for: 11s}
    - {at: 28s, do: scale, object: deployment/web, replicas: 0}
    - {at: 32s, do: scale, object: deployment/web, replicas: 1}
    - {at: 31s, do: restart, process: csi-node, node: "${nodeOf:web-*}", downFor: 4s}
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
