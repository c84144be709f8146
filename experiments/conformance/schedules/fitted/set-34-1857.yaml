apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-1857}
spec:
  duration: 1m57s
  seed: 1857
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m2s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: ok, volume: data-db-0}, do: restart, process: kubelet, node: "${node}"}
    - {at: 1m37s, do: reboot, node: "${nodeOf:db-0}", downFor: 16m}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
