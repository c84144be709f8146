apiVersion: volsim/v1
kind: Scenario
metadata: {name: rollout}
spec:
  duration: 75s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}]
  timeline:
    - {at: 15s, do: rolloutRestart, object: deployment/web}
    - {at: 45s, do: delete, object: deployment/web}
    - {at: 55s, do: taint, node: node-a, taint: 'k=v:NoExecute'}
    - {at: 65s, do: untaint, node: node-a, taint: k}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, strategy: {type: Recreate}, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {kubernetes.io/hostname: node-a}, containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d1}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d1}, spec: {accessModes: [ReadWriteOnce]}}
