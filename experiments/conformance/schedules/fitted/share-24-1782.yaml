apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-1782}
spec:
  duration: 1m27s
  seed: 1782
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: error, code: Unavailable, for: 1m}
    - {when: {what: MountVolume, outcome: failed, volume: data}, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: MountVolume, outcome: failed, volume: data}, after: 10s, do: scale, object: deployment/web, replicas: 1}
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
