apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-2955}
spec:
  duration: 2m28s
  seed: 2955
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m3s, do: fault, call: NodePublishVolume, result: error, takesEffect: true, times: 1, for: 10m}
    - {at: 1m3s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: failed, volume: data}, do: fault, call: NodePublishVolume, result: error, for: 15m}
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
