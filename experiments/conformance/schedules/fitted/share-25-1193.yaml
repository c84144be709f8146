apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-1193}
spec:
  duration: 2m22s
  seed: 1193
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, times: 1, for: 45s}
    - {when: {what: MountVolume, outcome: failed, volume: data}, after: 250ms, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, for: 55s}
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
