apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-1831}
spec:
  duration: 1m33s
  seed: 1831
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m9s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, after: 3s, do: restart, process: controller, downFor: 2m30s}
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
