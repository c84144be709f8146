apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-2023}
spec:
  duration: 1m30s
  seed: 2023
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: MountVolume, outcome: ok, volume: data}, nth: 2, do: restart, process: kubelet, node: "${node}"}
    - {at: 0s, do: restart, process: kubelet, node: node-a, downFor: 1m}
    - {at: 1m5s, do: rolloutRestart, object: deployment/web}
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
