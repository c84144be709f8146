apiVersion: volsim/v1
kind: Scenario
metadata: {name: repeated-faults}
spec:
  nodes:
  - {name: node, count: 3}
  duration: 30060SCALEs
  timeline:
  - {at: 0s, do: fault, call: NodeStageVolume, result: error, for: 5s, every: 30s, repeat: 1000SCALE}
  - {at: 30s, do: delete, object: pod/db-*, every: 30s, repeat: 1000SCALE}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  template:
    spec:
      containers:
      - name: a
        image: a
        volumeMounts:
        - {name: c, mountPath: /m/c}
        - {name: data, mountPath: /m/data}
      volumes:
      - name: c
        configMap: {name: c}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c}
data: {a: x}
