apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-1801}
spec:
  duration: 2m10s
  seed: 1801
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 34s, do: fault, call: NodePublishVolume, result: error, takesEffect: true, for: 40s}
    - {at: 34s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: ok, volume: data}, nth: 3, after: 2.5s, do: restart, process: kubelet, node: "${node}"}
    - {at: 1m14s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, do: fault, call: NodeStageVolume, result: slow, delay: 5s, for: 11m}
    - {when: {what: MountVolume, outcome: ok, volume: data}, nth: 3, after: 3s, do: crashContainer, object: pod/web-*}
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
