apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-1195}
spec:
  duration: 1m20s
  seed: 1195
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 56s, do: fault, call: NodeUnpublishVolume, result: timeout, takesEffect: true, for: 11m4s}
    - {at: 56s, do: scale, object: deployment/web, replicas: 0}
    - {at: 58s, do: scale, object: deployment/web, replicas: 1}
    - {at: 58s, do: drain, node: "${nodeOf:web-*}"}
    - {at: 56s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m, do: scale, object: deployment/web, replicas: 1}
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
