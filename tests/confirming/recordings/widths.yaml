apiVersion: volsim/v1
kind: Scenario
metadata: {name: widths}
spec:
  duration: 80s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: false, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}, {name: node-b, taints: ['only=db:NoSchedule']}]
  timeline:
    - {when: {what: DiskAttached, volume: shared}, nth: 2, after: 15s, do: apply, manifest: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v2, volumeMounts: [{name: p, mountPath: /p}]}], volumes: [{name: p, projected: {sources: [{configMap: {name: config, items: [{key: key, path: a/b}]}}, {secret: {name: none, optional: true}}]}}]}}}}}
    - {when: {what: PodGone, pod: 'web-*'}, after: 5s, do: delete, object: 'pod/web-*'}
    - {at: 30s, every: 12s, repeat: 2, do: restart, process: kubelet, node: node-b}
    - {at: 55s, do: partition, node: node-b}
    - {at: 57s, do: heal, node: node-b}
    - {at: 58s, do: cordon, node: node-a}
    - {at: 60s, do: scale, object: deployment/web, replicas: 2}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: v1, volumeMounts: [{name: p, mountPath: /p}]}], volumes: [{name: p, projected: {sources: [{configMap: {name: config, items: [{key: key, path: a/b}]}}, {secret: {name: none, optional: true}}]}}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: shared}, spec: {accessModes: [ReadWriteMany], csi: {driver: mock.csi.example, volumeHandle: h1}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shared}, spec: {accessModes: [ReadWriteMany], volumeName: shared}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, podManagementPolicy: Parallel, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: {tolerations: [{key: only, value: db}], affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: db}}, topologyKey: kubernetes.io/hostname}]}}, containers: [{name: main, image: a, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: shared}}]}}}}
