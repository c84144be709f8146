apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-2935}
spec:
  duration: 1m57s
  seed: 2935
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 41s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m, do: scale, object: deployment/web, replicas: 1}
    - {at: 45s, do: partition, node: "${nodeOf:web-*}", for: 35s}
    - {at: 51s, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: partition, node: "${node}", for: 6m}
    - {at: 1m22s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m25s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 3, after: 200ms, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 3, after: 4.2s, do: scale, object: deployment/web, replicas: 1}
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
