apiVersion: volsim/v1
kind: Scenario
metadata: {name: mount-races-detach}
spec:
  description: >-
    A pod returns to its node while the controller's watches run late. The kubelet reads that the volume is
    attached, the controller that it is unused, and both go ahead. This was found while 1.3 was written; the
    base has its three guards off, and each is needed.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/27836
    - https://github.com/kubernetes/kubernetes/pull/27837
    - https://github.com/kubernetes/kubernetes/pull/28095
  duration: 20m
  kubernetes: "1.4"
  set: {handshake.waitsForReported: false, handshake.withdrawsBeforeDetach: false, handshake.liveCheck: false}
  timeline:
    - {at: 2m, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 20s, for: 1m}
    - {at: 2m, do: fault, call: WatchPods, watcher: control-plane, result: slow, delay: 25s, for: 1m}
    - &delete {at: 2m, do: delete, object: pod/web}
    - &return
      when: {what: NodeStatusUpdate, outcome: ok, message: "volumesInUse drops"}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: web-2}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  expect: &harm
    findings: [DetachedWhileMounted, MountLostUnderContainer]
    records: [{what: DetachVolume, outcome: ok, forced: false, after: {what: MountVolume, outcome: ok, pod: web-2, volume: data}}]
  variants:
    - name: upstream-fix
      description: Each side writes before it reads.
      set: {handshake.waitsForReported: true, handshake.withdrawsBeforeDetach: true, handshake.liveCheck: true}
      expect:
        pods: [{name: web-2, status: Running}]
        records: [{what: DetachVolume, outcome: failed, message: "still in use by node"}]
    - name: no-live-check
      description: Only the controller's live read is missing.
      set: {handshake.waitsForReported: true, handshake.withdrawsBeforeDetach: true}
      expect: *harm
    - name: no-wait-for-report
      description: Only the kubelet's wait for its own report is missing.
      set: {handshake.withdrawsBeforeDetach: true, handshake.liveCheck: true}
      timeline: &briefly
        - {at: 2m, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 7s, for: 1m}
        - {at: 2m, do: fault, call: WatchPods, watcher: control-plane, result: slow, delay: 8s, for: 1m}
        - *delete
        - *return
      expect: {sometimes: [DetachedWhileMounted, MountLostUnderContainer]}
    - name: no-withdrawal
      description: Only the controller's withdrawal before the detach is missing, and the detach is slow.
      set: {handshake.waitsForReported: true, handshake.liveCheck: true, storage.detachTime: 15s}
      timeline: *briefly
      expect: *harm
    - name: upstream-fix-brief-lag
      description: With all three guards that timing is safe too.
      set:
        handshake.waitsForReported: true
        handshake.withdrawsBeforeDetach: true
        handshake.liveCheck: true
        storage.detachTime: 15s
      timeline: *briefly
      expect:
        pods: [{name: web-2, status: Running}]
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
