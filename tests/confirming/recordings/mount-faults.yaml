apiVersion: volsim/v1
kind: Scenario
metadata: {name: mount-faults}
spec:
  description: A publish that fails, a stage that outlasts the kubelet's deadline, and a slow one.
  duration: 150s
  kubernetes: "1.34.3"
  set: {storage.attachTime: 1s, storage.detachTime: 1s}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, volume: failing, result: error, code: Internal, times: 3}
    - {at: 0s, do: fault, call: NodeStageVolume, volume: late, result: timeout, takesEffect: true, times: 1}
    - {at: 0s, do: fault, call: NodeStageVolume, volume: slow, result: slow, delay: 30s}
    - {at: 0s, do: fault, call: NodeUnstageVolume, volume: failing, result: error, code: Internal, takesEffect: true, times: 1}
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
  containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /data, subPath: logs}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: slow}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: slow}, spec: {accessModes: [ReadWriteOnce]}}
