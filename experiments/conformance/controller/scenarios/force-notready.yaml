apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-notready}
spec:
  description: >-
    node-a posts Ready=False and keeps volumesInUse; pod-old is force-deleted 20 s later.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 390s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse.
    - {at: 5s, do: fault, call: NodeUnstageVolume, node: node-a, result: error}
    - {at: 5s, do: notReady, node: node-a}
    - {at: 25s, do: delete, object: pod/pod-old, force: true}
    - at: 25.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
  expect: {findings: [DetachedWhileMounted, RetryLoop, TwoWriters]}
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
