apiVersion: volsim/v1
kind: Scenario
metadata: {name: deleted-objects}
spec:
  description: A VolumeAttachment and a claim are deleted under a running pod, and then its Node.
  duration: 4m
  kubernetes: "1.34.3"
  nodes: [{name: node-a}]
  timeline:
    - {at: 25s, do: delete, object: volumeattachment/data, node: node-a}
    - {at: 30s, do: delete, object: pvc/data}
    - {at: 2m, do: delete, object: node/node-a}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: node-a, containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
