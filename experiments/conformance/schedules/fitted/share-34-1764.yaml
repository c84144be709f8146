apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-1764}
spec:
  duration: 2m21s
  seed: 1764
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: timeout, takesEffect: true, for: 3m30s}
    - {when: {what: MountVolume, outcome: failed, volume: data}, do: fault, call: GetPersistentVolumeClaim, result: timeout, for: 5m30s}
    - {at: 1m22s, do: delete, object: pod/web-*, force: true}
    - {at: 1m26s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {at: 1m25s, do: restart, process: controller}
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
