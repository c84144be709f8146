apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-32-3079}
spec:
  duration: 1m53s
  seed: 3079
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m6s, do: rolloutRestart, object: statefulset/db}
    - {at: 1m6s, do: restart, process: controller}
    - {when: {what: DetachVolume, outcome: ok, volume: data-db-0}, do: reboot, node: "${node}", downFor: 1m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
