apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2020}
spec:
  duration: 1m17s
  seed: 2020
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 40s, do: fault, call: NodeUnpublishVolume, result: error, for: 8s}
    - {at: 40s, do: delete, object: pod/web-*}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: drain, node: "${node}"}
    - {at: 40s, do: crashContainer, object: pod/web-*}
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
