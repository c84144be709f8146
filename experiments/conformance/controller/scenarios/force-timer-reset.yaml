apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-timer-reset}
spec:
  description: >-
    As force-notready, but 120 s into the wait a pod wants the volume on node-a again for 10 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 499s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The volume stays in volumesInUse.
    - {at: 5s, do: fault, call: NodeUnstageVolume, node: node-a, result: error}
    - {at: 5s, do: notReady, node: node-a}
    - {at: 5s, do: delete, object: pod/pod-old, force: true}
    - at: 125s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-back}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {at: 135s, do: delete, object: pod/pod-back, force: true}
  expect: {findings: [DetachedWhileMounted, RetryLoop]}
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
