apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-31-2032}
spec:
  duration: 1m42s
  seed: 2032
  kubernetes: "1.31.4"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 33s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 5s, times: 3, for: 25s}
    - {at: 33s, do: delete, object: pod/web-*}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, after: 250ms, do: fault, call: WatchPods, watcher: control-plane, result: slow, delay: 35s, for: 10s}
    - {at: 40s, do: delete, object: pod/web-*, force: true}
    - {at: 1m5s, do: fault, call: NodeUnpublishVolume, result: error, for: 12s}
    - {at: 1m5s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, after: 500ms, do: fault, call: NodeUnpublishVolume, result: timeout, takesEffect: true, times: 3, for: 8s}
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
