apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-29-2931}
spec:
  duration: 2m23s
  seed: 2931
  kubernetes: "1.29.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: timeout, times: 1, for: 10m}
    - {at: 59s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: failed, volume: data}, do: restart, process: controller, downFor: 3m}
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
