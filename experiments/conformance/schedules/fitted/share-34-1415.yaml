apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-1415}
spec:
  duration: 1m43s
  seed: 1415
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m19s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m21s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, pod: web-*}, do: restart, process: attacher}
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
