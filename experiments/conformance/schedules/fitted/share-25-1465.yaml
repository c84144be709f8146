apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-1465}
spec:
  duration: 1m49s
  seed: 1465
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 29s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, times: 2, for: 12s}
    - {at: 29s, do: scale, object: deployment/web, replicas: 0}
    - {at: 30s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, after: 3s, do: scale, object: deployment/web, replicas: 1}
    - {at: 29s, do: rolloutRestart, object: deployment/web}
    - {at: 56s, do: fault, call: NodeStageVolume, result: slow, delay: 1m, for: 45s}
    - {at: 56s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m15s, do: scale, object: deployment/web, replicas: 1}
    - {at: 1m8s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m29s, do: scale, object: deployment/web, replicas: 1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
