apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-1887}
spec:
  duration: 2m1s
  seed: 1887
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 42s, do: fault, call: NodeStageVolume, result: slow, delay: 20s, for: 12m}
    - {at: 42s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 1m12s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 1m19s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 59s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: MountVolume, outcome: started, pod: db-0}, nth: 2, do: restart, process: kubelet, node: "${node}"}
    - {when: {what: MountVolume, outcome: ok, volume: data-db-0}, nth: 2, do: restart, process: csi-node, node: "${node}"}
    - {at: 1m6s, do: fault, call: NodeUnpublishVolume, result: timeout, takesEffect: true, for: 11m4s}
    - {at: 1m6s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, after: 1s, do: fault, call: WatchVolumeAttachments, watcher: control-plane, result: slow, delay: 7s, for: 6s}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, do: restart, process: kubelet, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
