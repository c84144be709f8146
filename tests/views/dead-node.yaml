apiVersion: volsim/v1
kind: Scenario
metadata: {name: dead-node}
spec:
  duration: 20m
  kubernetes: "1.34"
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 2m, do: partition, node: node-a}
    - {at: 4m, do: delete, object: pod/old, force: true}
    - at: 4m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Pod
metadata: {name: old}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
