apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2602}
spec:
  duration: 1m57s
  seed: 2602
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 59s, do: fault, call: NodeUnstageVolume, result: error, times: 2, for: 4m}
    - {at: 59s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m36s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountDevice, outcome: failed, volume: data}, after: 15s, do: reboot, node: "${node}", downFor: 2m}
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
