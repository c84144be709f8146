apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-2330}
spec:
  duration: 1m39s
  seed: 2330
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m16s, do: fault, call: NodeUnstageVolume, result: timeout, takesEffect: true, for: 11m4s}
    - {at: 1m16s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m17s, do: scale, object: deployment/web, replicas: 1}
    - {at: 1m16s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m19s, do: scale, object: deployment/web, replicas: 1}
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
