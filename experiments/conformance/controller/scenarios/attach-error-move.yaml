apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-error-move}
spec:
  description: >-
    Attach to node-a reports an error for 80 s, then the pod moves to node-b.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 84s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, node: node-a, result: error}
    - {at: 80s, do: delete, object: pod/pod-old}
    - at: 80.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
---
apiVersion: v1
kind: Pod
metadata: {name: pod-old}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
