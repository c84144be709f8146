apiVersion: volsim/v1
kind: Scenario
metadata: {name: stale-node-skips-in-use}
spec:
  description: The kubelet sees its Node late, and takes a volume that has come back for reported in use.
  duration: 110s
  kubernetes: "1.34.3"
  nodes: [{name: node-a}]
  timeline:
    - {at: 20s, do: fault, call: WatchNodes, watcher: kubelet, result: slow, delay: 2m}
    - {at: 20s, do: scale, object: statefulset/db, replicas: 0}
    - {at: 55s, do: scale, object: statefulset/db, replicas: 1}
    - {at: 80s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 1m}
    - {at: 80s, do: scale, object: statefulset/db, replicas: 0}
  expect: {findings: [DetachedWhileMounted]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
