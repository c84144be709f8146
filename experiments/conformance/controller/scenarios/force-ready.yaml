apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-ready}
spec:
  description: >-
    node-a stays Ready and keeps volumesInUse for 780 s after the force delete, then turns NotReady.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 790s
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
    - {at: 785.1s, do: notReady, node: node-a}
  expect: {findings: [DetachedWhileMounted, RetryLoop, TwoWriters]}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 370s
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
