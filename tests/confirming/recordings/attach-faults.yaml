apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-faults}
spec:
  description: Four disks, each with another fault on its attach, and a detach that fails twice.
  duration: 75s
  kubernetes: "1.34.3"
  set: {storage.attachTime: 1s, storage.detachTime: 1s}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, volume: failing, result: error, code: Internal, times: 2}
    - {at: 0s, do: fault, call: ControllerPublishVolume, volume: hung, result: hang, times: 1}
    - {at: 0s, do: fault, call: ControllerPublishVolume, volume: late, result: timeout, takesEffect: true, times: 1}
    - {at: 0s, do: fault, call: ControllerPublishVolume, volume: slow, result: slow, delay: 8s}
    - {at: 0s, do: fault, call: ControllerUnpublishVolume, volume: failing, result: error, code: Internal, times: 2}
    - {at: 40s, do: delete, object: pod/failing}
---
apiVersion: v1
kind: Pod
metadata: {name: failing}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: failing}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: failing}, spec: {accessModes: [ReadWriteOnce]}}
---
apiVersion: v1
kind: Pod
metadata: {name: hung}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: hung}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: hung}, spec: {accessModes: [ReadWriteOnce]}}
---
apiVersion: v1
kind: Pod
metadata: {name: late}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: late}, spec: {accessModes: [ReadWriteOnce]}}
---
apiVersion: v1
kind: Pod
metadata: {name: slow}
spec:
  nodeName: node-a
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: slow}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: slow}, spec: {accessModes: [ReadWriteOnce]}}
