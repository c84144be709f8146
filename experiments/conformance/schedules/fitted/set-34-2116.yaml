apiVersion: volsim/v1
kind: Scenario
metadata: {name: set-34-2116}
spec:
  duration: 2m10s
  seed: 2116
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: MountVolume, outcome: started, volume: data-db-0}, after: 500ms, do: rolloutRestart, object: statefulset/db}
    - {when: {what: MountVolume, outcome: started, pod: db-0}, do: delete, object: pod/db-0, force: true}
    - {at: 1s, do: drain, node: "${nodeOf:db-0}"}
    - {at: 1m20s, do: delete, object: pod/db-0}
    - {when: {what: UnmountVolume, outcome: started, volume: data-db-0}, after: 1m, do: restart, process: kubelet, node: "${node}"}
    - {at: 1m46s, do: restart, process: kubelet, node: node-a}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
