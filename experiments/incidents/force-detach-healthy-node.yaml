apiVersion: volsim/v1
kind: Scenario
metadata: {name: force-detach-healthy-node}
spec:
  description: >-
    A process on the host keeps a volume from being unmounted. The controller stopped wanting it when the
    containers ended, and six minutes later detaches it from a node that is perfectly healthy.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/106710
    - https://github.com/kubernetes/kubernetes/issues/106902
    - https://github.com/kubernetes/kubernetes/pull/110721
  duration: 20m
  kubernetes: "1.20.6"
  set: {csi.provisioning: true}
  timeline:
    - at: 1m
      do: host
      node: node-a
      ops: [{op: open, handle: 1, path: "${podDir:web}/volumes/kubernetes.io~csi/data/mount"}]
    - {at: 2m, do: delete, object: pod/web}
  expect:
    findings: [DetachedWhileMounted, StuckTerminating, RetryLoop]
    records:
      - {what: UnmountVolume, outcome: failed, message: "target is busy", retryAfter: 2m2s}
      - {what: DetachVolume, outcome: started, forced: true, after: {what: PodStopped}, within: 6m..6m0.3s}
      - {what: NodeNotReady, count: 0}
  variants:
    - name: upstream-fix
      description: From 1.25 the timer applies only to nodes that are not Ready, so the volume stays.
      set: {forceDetach.policy: unhealthy}
      expect:
        findings: [StuckTerminating, RetryLoop]
        records: [{what: DetachVolume, count: 0}]
    - name: holder-stopped
      description: The process ends in time, and the detach is an ordinary one.
      addSteps: [{at: 5m, do: host, node: node-a, ops: [{op: close, handle: 1}]}]
      expect:
        pods: [{name: web, status: Gone}]
        records: [{what: DetachVolume, outcome: ok, forced: false}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
