apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-1167}
spec:
  duration: 2m8s
  seed: 1167
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m13s, do: fault, call: NodeUnpublishVolume, result: error, times: 3, for: 6m}
    - {at: 1m13s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, after: 30s, do: reboot, node: "${node}", downFor: 10m}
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
