apiVersion: volsim/v1
kind: Scenario
metadata: {name: reset-status}
spec:
  timeline:
    - {at: 5500ms, every: 500ms, repeat: 4, do: resetStatus, object: node/node-a}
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
