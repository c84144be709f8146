apiVersion: volsim/v1
kind: Scenario
metadata: {name: processes}
spec:
  duration: 75s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: restart, process: attacher, downFor: 8s}
    - {when: {what: NodePublishVolume, outcome: ok}, after: 5s, do: restart, process: csi-node, downFor: 3s}
    - {at: 28s, do: stop, process: controller}
    - {at: 30s, do: detachDisk, volume: d1}
    - {at: 30s, do: delete, object: pod/web}
    - {at: 60s, do: start, process: controller}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: other}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d1}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d1}, spec: {accessModes: [ReadWriteOnce]}}
