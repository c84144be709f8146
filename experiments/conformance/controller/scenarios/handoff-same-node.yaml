apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-same-node}
spec:
  description: >-
    pod-new replaces pod-old on the same node, 5 s later, before the node has unmounted.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 13s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse.
    - {at: 5s, do: fault, call: NodeUnstageVolume, node: node-a, result: error}
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 10s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-a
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
