apiVersion: volsim/v1
kind: Scenario
metadata: {name: detach-ownership}
spec:
  description: >-
    Should each kubelet detach its own node's disks, or a central controller detach for all? Four
    situations, each with its own pair of variants. The base is a redeployment with kubelet-local detach.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/20262
  duration: 40m
  strategies: [kubelet-detach]
  nodes: [{name: node, count: 4}]
  timeline:
    - {at: 2m..4m, every: 3m..6m, repeat: 5, do: rolloutRestart, object: statefulset/db}
  expect: &recovers
    pods: [{name: db-0, status: Running, count: 1}]
  variants:
    - name: redeploy.central
      description: The pod is replaced five times, and lands wherever the scheduler puts it.
      strategies: &central [central-detach]
      expect: {records: [{message: VolumeInUse, count: 0}]}
    - name: stuck-pod.kubelet
      description: A node is drained while its driver cannot unmount, and an operator force-deletes the pod.
      timeline: &stuck
        - {at: 2m, do: fault, call: NodeUnpublishVolume, node: "${nodeOf:db-0}", result: error, for: 5m..20m}
        - {at: 2m..3m, do: drain, node: "${nodeOf:db-0}"}
        - {when: {what: PodDeleted}, after: 1m..3m, do: delete, object: pod/db-0, force: true}
      expect: *recovers
    - {name: stuck-pod.central, baseline: stuck-pod.kubelet, strategies: *central, timeline: *stuck, expect: *recovers}
    - name: dead-node.kubelet
      description: The pod's machine dies for good, and an operator force-deletes the pod.
      timeline: &dead
        - {at: 2m..4m, do: powerOff, node: "${nodeOf:db-0}"}
        - &force {when: {what: NodeNotReady}, after: 30s..4m, do: delete, object: pod/db-0, force: true}
      expect: {findings: [StuckStarting, RetryLoop]}
    - {name: dead-node.central, baseline: dead-node.kubelet, strategies: *central, timeline: *dead, expect: *recovers}
    - name: partition.kubelet
      description: The pod's node loses the API server for a while, and an operator takes it for dead.
      timeline: &partition
        - {at: 2m..4m, do: partition, node: "${nodeOf:db-0}", for: 6m..20m}
        - *force
      expect: *recovers
    - name: partition.central
      baseline: partition.kubelet
      strategies: *central
      timeline: *partition
      expect: {sometimes: [DetachedWhileMounted, MountLostUnderContainer]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
