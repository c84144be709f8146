apiVersion: volsim/v1
kind: Scenario
metadata: {name: reboot-skips-staging}
spec:
  description: >-
    A node reboots, and its pod is replaced while it is down. Reconstruction takes the old pod's directory
    as proof that the share is staged, so the new pod's publish binds an empty directory. The pod runs
    without an error, and writes to the node's own disk.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/117513
    - https://github.com/kubernetes/kubernetes/pull/119827
    - https://github.com/kubernetes/kubernetes/issues/120853
  duration: 20m
  kubernetes: "1.25.6"
  storage: nfs
  nodes: [{name: node-a}]
  timeline:
    - &off {at: 2m, do: powerOff, node: node-a}
    - {at: 2m10s, do: delete, object: "pod/web-*", force: true}
    - &on {at: 4m, do: powerOn, node: node-a}
  expect:
    findings: [WrongBackingStore]
    pods: [{name: "web-*", nth: 2, status: Running, running: 4m..5m}]
    records: [{what: NodeStageVolume, from: 4m, count: 0}, {what: MountDeviceSkipped, from: 4m}]
  variants:
    - name: cannot-unstage
      description: >-
        What the pod wrote then keeps the staging directory from being removed, as in #119921.
      addSteps: [{at: 6m, do: scale, object: deployment/web, replicas: 0}]
      expect:
        findings: [WrongBackingStore, RetryLoop]
        records: [{what: UnmountDevice, outcome: failed, message: "directory not empty", retryAfter: 2m2s}]
    - name: new-reconstruction
      description: Everything that is rebuilt is uncertain, so stage and publish are repeated.
      set: {reconstruction.mode: uncertain}
      expect: &staged
        pods: [{name: "web-*", status: Running, count: 1}]
        records: [{what: NodeStageVolume, outcome: ok, from: 4m}]
    - name: pod-kept
      description: Without the force delete the old pod is mounted afresh.
      timeline: [*off, *on]
      expect: *staged
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteMany]}
