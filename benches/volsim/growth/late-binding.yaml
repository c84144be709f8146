apiVersion: volsim/v1
kind: Scenario
metadata: {name: late-binding}
spec:
  nodes: [{name: node, count: 100SCALE}]
  set: {workloads.qps: 250, workloads.burst: 500, scheduler.qps: 250, scheduler.burst: 500, controller.qps: 250, controller.burst: 500,
    attacher.qps: 250, attacher.burst: 500, attacher.workers: 250}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 300SCALE
  podManagementPolicy: Parallel
  template: {spec: {containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: late, accessModes: [ReadWriteOnce]}}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: late}
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
