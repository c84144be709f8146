apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-steady}
spec:
  description: >-
    Nothing changes while the controller is down.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 118s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: restart, process: controller, downFor: 20s}
  expect: {findings: []}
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
