apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-25-2486}
spec:
  duration: 1m21s
  seed: 2486
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 41s, do: scale, object: statefulset/db, replicas: 0}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, do: scale, object: statefulset/db, replicas: 0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
