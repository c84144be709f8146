apiVersion: volsim/v1
kind: Scenario
metadata: {name: pending-pods}
spec:
  nodes:
  - {name: node, count: 40SCALE, attachLimit: 2}
  set: {workloads.qps: 250, workloads.burst: 500, scheduler.qps: 250, scheduler.burst: 500, controller.qps: 250, controller.burst: 500, attacher.qps: 250, attacher.burst: 500,
    attacher.workers: 250}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 400SCALE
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
