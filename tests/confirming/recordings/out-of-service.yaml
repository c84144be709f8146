apiVersion: volsim/v1
kind: Scenario
metadata: {name: out-of-service}
spec:
  duration: 110s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}, {name: node-b, unschedulable: true}]
  timeline:
    - {at: 12s, do: uncordon, node: node-b}
    - {at: 15s, do: powerOff, node: node-a}
    - {at: 75s, do: taint, node: node-a, taint: 'node.kubernetes.io/out-of-service=x:NoExecute'}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 1, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: a, volumeMounts: [{name: data, mountPath: /d}]}]}}, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]}}
