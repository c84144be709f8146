apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2428}
spec:
  duration: 1m27s
  seed: 2428
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 57s, do: fault, call: NodeUnstageVolume, result: slow, delay: 5s, for: 13m4s}
    - {at: 57s, do: scale, object: deployment/web, replicas: 0}
    - {at: 59s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountDevice, outcome: ok}, after: 500ms, do: fault, call: NodeUnstageVolume, result: slow, delay: 3m, for: 16m4s}
    - {when: {what: UnmountDevice, outcome: ok, volume: data}, after: 200ms, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountDevice, outcome: ok, volume: data}, after: 4.2s, do: scale, object: deployment/web, replicas: 1}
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
