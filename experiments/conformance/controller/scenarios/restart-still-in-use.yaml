apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-still-in-use}
spec:
  description: >-
    pod-old is force-deleted while the controller is down; node-a is Ready and keeps volumesInUse.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 448s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse.
    - {at: 5s, do: fault, call: NodeUnstageVolume, node: node-a, result: error}
    - {at: 5s, do: restart, process: controller, downFor: 20s}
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
  expect: {findings: [RetryLoop, StuckStarting]}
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
