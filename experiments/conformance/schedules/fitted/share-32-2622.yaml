apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-2622}
spec:
  duration: 1m38s
  seed: 2622
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m15s, do: delete, object: pod/web-*, force: true}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: drain, node: "${node}"}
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
