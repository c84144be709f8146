apiVersion: volsim/v1
kind: Scenario
metadata: {name: scale-500}
spec:
  description: >-
    A tenth of scale-5000, in every count. 500 nodes and 15,000 pods, each with a token and a configMap and
    3,000 of them with a disk, for an hour in which 10% of the pods are replaced and 1% of the nodes fail.
  duration: 1h
  nodes: [{name: node, count: 500}]
  set:
    # A cluster of this size raises its rate limits, or most of its pods would never start.
    workloads.qps: 250
    workloads.burst: 500
    scheduler.qps: 250
    scheduler.burst: 500
    controller.qps: 250
    controller.burst: 500
    attacher.qps: 250
    attacher.burst: 500
    attacher.workers: 250
    # Something fences dead machines, so that their StatefulSet pods move.
    nodeLifecycle.outOfServiceAfter: 1m
  timeline:
    - {at: 10m, every: 2000ms, repeat: 1200, do: delete, object: "pod/web-*"}
    - {at: 10m, every: 8000ms, repeat: 300, do: delete, object: "pod/db-*"}
    - {at: 10m, every: 480s, repeat: 5, do: powerOff, node: "node-*"}
  expect:
    pods:
      - {name: "web-*", status: Running, count: 12000}
      - {name: "db-*", status: Running, count: 3000}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 12000
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: config, mountPath: /etc/app}]}]
      volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3000
  podManagementPolicy: Parallel
  template:
    spec:
      containers:
        - name: db
          image: db
          volumeMounts: [{name: config, mountPath: /etc/app}, {name: data, mountPath: /data}]
      volumes: [{name: config, configMap: {name: config}}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {app.conf: x}
