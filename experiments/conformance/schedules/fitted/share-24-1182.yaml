apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-24-1182}
spec:
  duration: 1m57s
  seed: 1182
  kubernetes: "1.24.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m4s, do: fault, call: NodeUnpublishVolume, result: error, times: 2, for: 4m30s}
    - {at: 1m4s, do: rolloutRestart, object: deployment/web}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 30s, do: crashContainer, object: pod/web-*}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, after: 6s, do: restart, process: controller}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, after: 3s, do: rolloutRestart, object: deployment/web}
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
