apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-29-1014}
spec:
  duration: 1m19s
  seed: 1014
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 58s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, do: restart, process: kubelet, node: "${node}", downFor: 8m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
