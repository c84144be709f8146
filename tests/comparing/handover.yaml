apiVersion: volsim/v1
kind: Scenario
metadata: {name: handover}
spec:
  description: One disk is handed over between three nodes.
  timeline:
    - {at: 2m..3m, do: drain, node: "${nodeOf:db-0}"}
  variants:
    - {name: twin}
    - {name: kubelet, strategies: [kubelet-detach]}
    - name: partition
      timeline:
        - {at: 2m, do: partition, node: "${nodeOf:db-0}", for: 5m..12m}
        - {at: 3m, do: delete, object: pod/db-0, force: true}
    - name: dead
      timeline: [{at: 2m, do: powerOff, node: "${nodeOf:db-0}"}]
    - name: scaled-down
      timeline: [{at: 2m, do: scale, object: statefulset/db, replicas: 0}]
    - name: stage-fails
      addSteps: [{at: 1m, do: fault, call: NodeStageVolume, result: error, times: 6}]
    - name: given-up
      addSteps: [{when: {what: PodScheduled}, nth: 2, after: 1s, do: scale, object: statefulset/db, replicas: 0}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disks}}
