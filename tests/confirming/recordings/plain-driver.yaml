apiVersion: volsim/v1
kind: Scenario
metadata: {name: plain-driver}
spec:
  description: A driver that neither attaches nor stages.
  duration: 30s
  kubernetes: "1.34.3"
  set: {storage.attachRequired: false, storage.stages: false}
  nodes: [{name: node-a}]
  timeline:
    - {at: 15s, do: delete, object: pod/leaves}
---
apiVersion: v1
kind: Pod
metadata: {name: leaves}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: leaves}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: leaves}, spec: {accessModes: [ReadWriteOnce]}}
---
apiVersion: v1
kind: Pod
metadata: {name: stays}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: stays}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: stays}, spec: {accessModes: [ReadWriteOnce]}}
