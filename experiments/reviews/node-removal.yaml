apiVersion: volsim/v1
kind: Scenario
metadata: {name: node-removal}
spec:
  description: >-
    An autoscaler drains a node, and terminates its machine within seconds of the pod's going. The machine
    then takes up to a minute to stop. What keeps the pod's disk from waiting six minutes? The base does
    nothing about it.
  sources:
    - https://github.com/kubernetes-sigs/karpenter/pull/1294
  duration: 20m
  timeline:
    - &drain {at: 2m..4m, do: drain, node: "${nodeOf:db-0}"}
    # The kubelet has no shutdown grace period unless one is configured.
    - &shutdown {when: {what: PodGone, pod: db-0}, after: 0s..5s, do: shutdown, node: "${node}", grace: 0s, linger: 10s..1m}
  expect: &forced
    records: [{what: DetachVolume, forced: true, sometimes: true}]
  variants:
    - {name: wait-for-detach, strategies: [wait-for-detach], expect: {records: [{what: DetachVolume, forced: true, count: 0}]}}
    - name: graceful-shutdown
      timeline: [*drain, {<<: *shutdown, grace: 30s}]
      expect: {pods: [{name: db-0, status: Running, count: 1}]}
    - {name: status-on-change, strategies: [status-on-change], expect: {pods: [{name: db-0, status: Running, count: 1}]}}
    - {name: out-of-service, strategies: [auto-out-of-service], expect: *forced}
    - {name: force-after-1m, strategies: [force-detach-after-1m], expect: *forced}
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
