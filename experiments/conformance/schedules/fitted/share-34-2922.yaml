apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2922}
spec:
  duration: 1m15s
  seed: 2922
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 32s, do: fault, call: NodeStageVolume, result: timeout, for: 14m20s}
    - {at: 32s, do: delete, object: pod/web-*, force: true}
    - {at: 52s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {at: 45s, do: restart, process: kubelet, node: "${nodeOf:web-*}", downFor: 5s}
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
