apiVersion: volsim/v1
kind: Scenario
metadata: {name: workloads}
spec:
  description: A DaemonSet, a Job and a ReplicaSet, and a node that joins late.
  duration: 110s
  kubernetes: "1.34.3"
  nodes: [{name: node-a}, {name: node-b, joinsAt: 20s}]
  timeline:
    - {at: 45s, do: rolloutRestart, object: daemonset/agent}
    - {at: 55s, do: drain, node: node-a}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: agent}, spec: {template: {spec: {containers: [{name: main, image: app}]}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: once}, spec: {template: {metadata: {annotations: {volsim/run-time: 5s}}, spec: {restartPolicy: Never, containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: scratch}}]}}}}
---
{apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: web}, spec: {template: {spec: {containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: data}}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: scratch}, spec: {accessModes: [ReadWriteOnce]}}
