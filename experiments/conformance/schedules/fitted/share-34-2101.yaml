apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2101}
spec:
  duration: 1m12s
  seed: 2101
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: MountVolume, outcome: ok, volume: data}, after: 3s, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: MountVolume, outcome: ok, volume: data}, after: 49s, do: scale, object: deployment/web, replicas: 1}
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
