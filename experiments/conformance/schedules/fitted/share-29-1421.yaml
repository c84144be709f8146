apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-1421}
spec:
  duration: 1m41s
  seed: 1421
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 44s, do: fault, call: NodePublishVolume, result: error, for: 2m30s}
    - {at: 44s, do: delete, object: pod/web-*}
    - {at: 1m19s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, after: 7.5s, do: fault, call: NodePublishVolume, result: timeout, times: 1, for: 1m30s}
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
