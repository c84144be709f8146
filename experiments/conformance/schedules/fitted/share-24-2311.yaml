apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-2311}
spec:
  duration: 2m29s
  seed: 2311
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, code: Unavailable, takesEffect: true, for: 13m}
    - {when: {what: MountVolume, outcome: started, volume: data}, after: 6s, do: scale, object: deployment/web, replicas: 0}
    - {when: {what: MountVolume, outcome: started, volume: data}, after: 1m28s, do: scale, object: deployment/web, replicas: 1}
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
