apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-2030}
spec:
  duration: 1m46s
  seed: 2030
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 55s, do: fault, call: NodeUnstageVolume, result: error, times: 2, for: 2m45s}
    - {at: 55s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m25s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountDevice, outcome: failed, volume: data}, do: fault, call: NodeUnstageVolume, result: slow, delay: 2m30s, for: 2m15s}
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
