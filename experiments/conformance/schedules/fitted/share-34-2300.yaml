apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2300}
spec:
  duration: 1m22s
  seed: 2300
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: timeout, for: 16m}
    - {when: {what: MountVolume, outcome: started, volume: data}, do: restart, process: kubelet, node: "${node}", downFor: 1m}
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
