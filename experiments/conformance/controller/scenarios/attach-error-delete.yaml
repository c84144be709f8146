apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-error-delete}
spec:
  description: >-
    Attach reports an error for 520 s, then the pod is deleted.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 523s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, node: node-a, result: error}
    - {at: 520s, do: delete, object: pod/pod-old}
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
