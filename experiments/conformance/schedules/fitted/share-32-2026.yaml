apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-2026}
spec:
  duration: 33s
  seed: 2026
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: error, for: 17m}
    - {at: 8s, do: partition, node: "${nodeOf:web-*}", for: 3m}
    - {when: {what: MountVolume, outcome: failed, volume: data}, after: 12s, do: restart, process: kubelet, node: "${node}", downFor: 3m}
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
