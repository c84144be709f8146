apiVersion: volsim/v1
kind: Scenario
metadata: {name: healthy-pod}
spec:
  description: A pod with one disk starts and is deleted.
  duration: 50s
  kubernetes: "1.34.3"
  set: {storage.attachTime: 1s, storage.detachTime: 1s}
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: delete, object: pod/web}
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
