apiVersion: volsim/v1
kind: Scenario
metadata: {name: final-error}
spec:
  duration: 25m
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: timeout, takesEffect: true, times: 1}
    - {when: {what: NodeStageVolume, outcome: timeout}, do: fault, call: NodeStageVolume, result: error, for: 5m}
    - {at: 4m, do: scale, object: statefulset/db, replicas: 0}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  podManagementPolicy: Parallel
  template:
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
