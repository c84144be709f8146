apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-2371}
spec:
  duration: 2m14s
  seed: 2371
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 46s, do: fault, call: NodeUnpublishVolume, result: error, code: Unavailable, for: 17m4s}
    - {at: 46s, do: scale, object: deployment/web, replicas: 0}
    - {at: 49s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, nth: 2, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, nth: 2, after: 3s, do: scale, object: deployment/web, replicas: 1}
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
