apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-31-1282}
spec:
  duration: 1m57s
  seed: 1282
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m6s, do: drain, node: "${nodeOf:db-0}"}
    - {when: {what: UnmountDevice, outcome: ok, volume: data-db-0}, do: reboot, node: "${node}", downFor: 7s}
    - {when: {what: UnmountDevice, outcome: started}, do: restart, process: csi-node, node: "${node}"}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
