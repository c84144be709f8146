apiVersion: volsim/v1
kind: Scenario
metadata: {name: scale-5000}
spec:
  description: >-
    Kubernetes' supported limit. 5,000 nodes and 150,000 pods, each with a token and a configMap and
    30,000 of them with a disk, for an hour in which 10% of the pods are replaced and 1% of the nodes fail.
  duration: 1h
  nodes: [{name: node, count: 5000}]
  set:
    # A cluster of this size raises its rate limits, or most of its pods would never start.
    workloads.qps: 2500
    workloads.burst: 5000
    scheduler.qps: 2500
    scheduler.burst: 5000
    controller.qps: 2500
    controller.burst: 5000
    attacher.qps: 2500
    attacher.burst: 5000
    attacher.workers: 2500
    # Something fences dead machines, so that their StatefulSet pods move.
    nodeLifecycle.outOfServiceAfter: 1m
  timeline:
    - {at: 10m, every: 200ms, repeat: 12000, do: delete, object: "pod/web-*"}
    - {at: 10m, every: 800ms, repeat: 3000, do: delete, object: "pod/db-*"}
    - {at: 10m, every: 48s, repeat: 50, do: powerOff, node: "node-*"}
  expect:
    pods:
      - {name: "web-*", status: Running, count: 120000}
      - {name: "db-*", status: Running, count: 30000}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 120000
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: config, mountPath: /etc/app}]}]
      volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 30000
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
