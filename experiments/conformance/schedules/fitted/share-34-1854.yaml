apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-1854}
spec:
  duration: 2m19s
  seed: 1854
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m14s, do: fault, call: NodeUnstageVolume, result: error, takesEffect: true, for: 2m15s}
    - {at: 1m14s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m57s, do: scale, object: deployment/web, replicas: 1}
    - {at: 1m14s, do: restart, process: csi-node, node: "${nodeOf:web-*}"}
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
