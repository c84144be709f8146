apiVersion: volsim/v1
kind: Scenario
metadata: {name: drift-deleted}
spec:
  description: >-
    The VolumeAttachment of a running pod is deleted, three times.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 200s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: delete, object: volumeattachment/vol-1, node: node-a}
    - {when: {what: AttachmentCreated}, nth: 2, after: 10s, do: delete, object: volumeattachment/vol-1, node: node-a}
    - {when: {what: AttachmentCreated}, nth: 3, after: 30s, do: delete, object: volumeattachment/vol-1, node: node-a}
  expect: {findings: [DetachedWhileMounted]}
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
