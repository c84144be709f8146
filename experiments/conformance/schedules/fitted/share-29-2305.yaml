apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-2305}
spec:
  duration: 2m21s
  seed: 2305
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: timeout, for: 5m30s}
    - {when: {what: MountVolume, outcome: failed, volume: data}, do: restart, process: kubelet, node: "${node}", downFor: 1m}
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
