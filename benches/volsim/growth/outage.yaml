apiVersion: volsim/v1
kind: Scenario
metadata: {name: outage}
spec:
  nodes: [{name: node, count: 150SCALE}]
  set: {workloads.qps: 250, workloads.burst: 500, scheduler.qps: 250, scheduler.burst: 500, controller.qps: 250, controller.burst: 500,
    attacher.qps: 250, attacher.burst: 500, attacher.workers: 250}
  timeline: [{at: 3m, every: 100ms, repeat: 50SCALE, do: powerOff, node: "node-*"}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 300SCALE
  podManagementPolicy: Parallel
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
