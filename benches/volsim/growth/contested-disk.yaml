apiVersion: volsim/v1
kind: Scenario
metadata: {name: contested-disk}
spec:
  nodes: [{name: node, count: 150SCALE}]
  set: {workloads.qps: 250, workloads.burst: 500, scheduler.qps: 250, scheduler.burst: 500, controller.qps: 250, controller.burst: 500,
    attacher.qps: 250, attacher.burst: 500, attacher.workers: 250}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 150SCALE
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
