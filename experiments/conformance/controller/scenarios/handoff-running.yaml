apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-running}
spec:
  description: >-
    pod-new on node-b while pod-old runs; pod-late joins node-b 30 s on; pod-old deleted after 400 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 410s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - at: 5s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - at: 35s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-late}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {at: 405s, do: delete, object: pod/pod-old}
  expect: {findings: [], sometimes: [StuckStarting]}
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
