apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-3022}
spec:
  duration: 2m23s
  seed: 3022
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 42s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, do: drain, node: "${node}"}
    - {at: 2m2s, do: scale, object: deployment/web, replicas: 0}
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
