apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-1431}
spec:
  duration: 2m21s
  seed: 1431
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, for: 8s}
    - {when: {what: MountVolume, outcome: failed, volume: data}, after: 200ms, do: fault, call: NodePublishVolume, result: timeout, for: 10s}
    - {at: 1s, do: drain, node: "${nodeOf:web-*}"}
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
