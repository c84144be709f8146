apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-hang-second-node}
spec:
  description: >-
    Attach to node-a is never answered and pod-old stays; pod-new wants the volume on node-b.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 423s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 20s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
  expect: {findings: [StuckStarting], sometimes: [RetryLoop]}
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
