apiVersion: volsim/v1
kind: Scenario
metadata: {name: reboot}
spec:
  duration: 75s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}]
  timeline:
    - {at: 15s, do: reboot, node: node-a, downFor: 10s}
    - {at: 60s, do: delete, object: pod/web}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
