apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-2614}
spec:
  duration: 2m11s
  seed: 2614
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 35s, do: rolloutRestart, object: deployment/web}
    - {at: 47s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m16s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m49s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, do: restart, process: csi-node, node: "${node}"}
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
