apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair}
spec:
  description: Two bare pods share a disk on one node. One has a second disk, and is slow to stop.
  duration: 2m
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
---
apiVersion: v1
kind: Pod
metadata: {name: reader}
spec:
  nodeName: node-a
  containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Pod
metadata: {name: writer, annotations: {volsim/stop-time: 10s}}
spec:
  nodeName: node-a
  containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}, {name: log, mountPath: /log}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: log, persistentVolumeClaim: {claimName: log}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: log}, spec: {accessModes: [ReadWriteOnce]}}
