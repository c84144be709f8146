apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-terminating-unmounted}
spec:
  description: >-
    pod-old stays Terminating for good, container stopped, and the volume leaves volumesInUse.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 15s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The pod stays Terminating.
    - {at: 5s, do: fault, call: DeletePod, node: node-a, result: error}
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 10s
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
