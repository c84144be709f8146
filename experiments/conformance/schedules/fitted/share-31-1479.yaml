apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-1479}
spec:
  duration: 2m1s
  seed: 1479
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 46s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 2m30s, for: 1m45s}
    - {at: 46s, do: rolloutRestart, object: deployment/web}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: delete, object: pod/web-*}
    - {at: 1m40s, do: restart, process: kubelet, node: "${nodeOf:web-*}", downFor: 8m}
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
