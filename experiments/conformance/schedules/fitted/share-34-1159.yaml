apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-1159}
spec:
  duration: 1m11s
  seed: 1159
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 40s, do: fault, call: NodeUnpublishVolume, result: error, for: 9s}
    - {at: 40s, do: scale, object: deployment/web, replicas: 0}
    - {at: 42s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: restart, process: controller}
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
