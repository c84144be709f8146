apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-1188}
spec:
  duration: 1m25s
  seed: 1188
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 57s, do: delete, object: pod/web-*, force: true}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 1s, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 5s, do: scale, object: deployment/web, replicas: 1}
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
