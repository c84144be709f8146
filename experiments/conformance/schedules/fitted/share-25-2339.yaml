apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-2339}
spec:
  duration: 2m22s
  seed: 2339
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, times: 3, for: 11s}
    - {when: {what: MountVolume, outcome: ok, volume: data}, after: 500ms, do: fault, call: UpdatePodStatus, result: error, for: 13m4s}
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
