apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-terminating}
spec:
  description: >-
    pod-old is Terminating with its container still running for 60 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 70s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 6s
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
metadata: {name: pod-old, annotations: {volsim/stop-time: 61s}}
spec:
  nodeName: node-a
  terminationGracePeriodSeconds: 120
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
