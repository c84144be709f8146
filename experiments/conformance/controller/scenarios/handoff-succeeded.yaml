apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-succeeded}
spec:
  description: >-
    pod-old reaches Succeeded and is kept; node-a holds volumesInUse for 30 s more.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 42s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse for 31 s.
    - {at: 0s, do: fault, call: NodeUnstageVolume, node: node-a, result: slow, delay: 31s}
    - when: {what: PodStopped}
      after: 1s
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
metadata: {name: pod-old, annotations: {volsim/run-time: 3s}}
spec:
  nodeName: node-a
  restartPolicy: Never
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
