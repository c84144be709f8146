apiVersion: volsim/v1
kind: Scenario
metadata: {name: dead-node-statefulset}
spec:
  description: >-
    A node loses power. Eviction marks its StatefulSet pod for deletion, which only the dead kubelet could
    finish. The pod still exists, so it gets no replacement and the detach timer never starts. This is
    intended behaviour.
  sources:
    - https://github.com/kubernetes/enhancements/tree/master/keps/sig-storage/2268-non-graceful-shutdown
    - https://github.com/kubernetes/kubernetes/issues/65392
    - https://github.com/rancher/rke2/issues/3913
  duration: 1h
  kubernetes: "1.28"
  # The second node joins late, so that the pod starts on the first.
  nodes: [{name: node-a}, {name: node-b, joinsAt: 1m}]
  timeline: [{at: 2m, do: powerOff, node: node-a}]
  expect:
    findings: [StuckTerminating]
    pods: [{name: db-0, status: Terminating, deleted: 7m29s..7m51s}]
    records: [{what: DetachVolume, count: 0}]
  variants:
    - name: force-delete
      description: A force delete starts the timer, and the new pod runs about six minutes later.
      addSteps: [{at: 10m, do: delete, object: pod/db-0, force: true}]
      expect:
        pods: [{name: db-0, nth: 2, node: node-b, running: 16m..16m30s}]
        records: [{what: Event, message: "Multi-Attach error", count: 1}]
    - name: out-of-service
      description: The taint has pod GC remove the pod, and skips the timer.
      addSteps: [{at: 10m, do: taint, node: node-a, taint: "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"}]
      expect:
        pods: [{name: db-0, nth: 2, node: node-b, running: 10m..10m45s}]
        records: [{what: DetachVolume, outcome: started, message: "out-of-service taint", first: 10m..10m20.3s}]
    - name: node-deleted
      description: >-
        Deleting the Node releases the pod after pod GC's quarantine, and then the whole timer runs.
      addSteps: [{at: 10m, do: delete, object: node/node-a}]
      expect:
        pods: [{name: db-0, nth: 2, node: node-b, running: 16m40s..17m30s}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
