apiVersion: volsim/v1
kind: Scenario
metadata: {name: claim-read-after-publish}
spec:
  duration: 22s
  seed: 82
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: MountVolume, outcome: started, volume: data}, do: fault, call: GetPersistentVolumeClaim, result: error, times: 1, for: 19m}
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
