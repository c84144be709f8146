apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-2705}
spec:
  duration: 2m20s
  seed: 2705
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m22s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m35s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 5s, do: partition, node: "${node}", for: 30s}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 23s, do: scale, object: deployment/web, replicas: 1}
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
