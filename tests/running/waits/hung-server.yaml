apiVersion: volsim/v1
kind: Scenario
metadata: {name: hung-server}
spec:
  kubernetes: "1.36"
  storage: azure-disk
  duration: 1h
  timeline: [{at: 8s, do: volumeHealth, volume: pv, health: hung}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: pv}
spec: {accessModes: [ReadWriteOnce], iscsi: {targetPortal: san, iqn: x}}
