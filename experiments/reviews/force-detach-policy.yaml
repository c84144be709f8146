apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-detach-policy}
spec:
  description: >-
    When should the controller take a disk from a node that has not let go of it? On each seed the pod's
    node suffers one of four troubles for 3 to 25 minutes, and an operator soon force-deletes the pod. The
    base is upstream's rule: after six minutes, if the node is not Ready.
  sources:
    - https://github.com/kubernetes/kubernetes/pull/110721
    - https://github.com/kubernetes/kubernetes/pull/120344
  duration: 45m
  timeline:
    - at: 2m..2m20s
      oneOf:
        - {do: reboot, node: &node "${nodeOf:db-0}", downFor: &lasts 3m..25m}
        - {do: partition, node: *node, for: *lasts}
        - {do: restart, process: kubelet, node: *node, downFor: *lasts}
        - {do: fault, call: NodeUnpublishVolume, node: *node, result: error, for: *lasts}
    - {at: 3m, do: cordon, node: *node}
    - {at: 3m..3m30s, do: delete, object: pod/db-0, force: true}
  expect: &unsafe {sometimes: [DetachedWhileMounted, MountLostUnderContainer]}
  variants:
    - {name: always, strategies: [force-detach-always], expect: *unsafe}
    - {name: never, strategies: [force-detach-never], expect: {records: [{forced: true, what: DetachVolume, count: 0}]}}
    - {name: after-1m, strategies: [force-detach-after-1m], expect: *unsafe}
    - {name: after-fencing, strategies: [force-detach-after-fencing], expect: *unsafe}
    - {name: out-of-service, strategies: [auto-out-of-service], expect: *unsafe}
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
