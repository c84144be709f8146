apiVersion: volsim/v1
kind: Scenario
metadata: {name: failed-detach-completes}
spec:
  description: >-
    A detach fails, so the controller lists the volume as attached again. It restarts, a pod comes back to
    the node, and the external attacher's own retry completes the detach. The controller sees no reason to
    attach, and its periodic check skips what it knows only from Node status. The kubelet reports a
    permission error, which hides that the VolumeAttachment is gone.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/120571
    - https://github.com/kubernetes/kubernetes/pull/120595
    - https://github.com/kubernetes/kubernetes/issues/53692
  duration: 30m
  kubernetes: "1.25"
  timeline:
    - {at: 2m, do: fault, call: ControllerUnpublishVolume, result: timeout, for: 4m}
    - {at: 2m, do: delete, object: pod/web}
    - {when: {what: DetachVolume, outcome: failed}, nth: 5, after: 2s, do: restart, process: controller}
    - at: 5m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: web-2}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  expect:
    findings: [StuckStarting, RetryLoop]
    pods: [{name: web-2, status: ContainerCreating}]
    records:
      - {what: AttachVolume, from: 2m, count: 0}
      - what: MountVolume
        outcome: failed
        retryAfter: 2m2s
        message: ["WaitForAttach failed", "no relationship found between node 'node-a' and this object"]
        last: 27m..
  variants:
    - name: upstream-fix
      description: From 1.29 a failed detach leaves the attachment uncertain, so a new attach follows.
      set: {controller.uncertainDetach: true}
      expect: &runs
        pods: [{name: web-2, status: Running}]
        records: [{what: AttachVolume, outcome: ok, from: 6m}]
    - name: controller-restarted
      description: Another restart gives the controller the volume's spec, and its periodic check notices.
      addSteps: [{at: 15m, do: restart, process: controller}]
      expect: *runs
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
