apiVersion: volsim/v1
kind: Scenario
metadata: {name: unseen-attach-and-detach}
spec:
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, result: error, takesEffect: true, times: 1}
    - {at: 0s, do: fault, call: ControllerUnpublishVolume, result: error, takesEffect: true, times: 1}
    - {at: 2m, do: delete, object: pod/web}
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
