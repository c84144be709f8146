apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-ready-out-of-service}
spec:
  description: >-
    node-a is Ready and keeps volumesInUse; out-of-service taint 30 s after the force delete.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 40s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse.
    - {at: 5s, do: fault, call: NodeUnstageVolume, node: node-a, result: error}
    - {at: 5s, do: delete, object: pod/pod-old, force: true}
    - at: 5.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {at: 35.1s, do: taint, node: node-a, taint: "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"}
  expect: {findings: [DetachedWhileMounted, TwoWriters]}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 370s
      expect: {findings: [DetachedWhileMounted, RetryLoop, TwoWriters]}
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
