apiVersion: volsim/v1
kind: Scenario
metadata: {name: node-removal-delays-pods}
spec:
  description: >-
    A node is drained, and its machine is terminated as soon as the pod is gone. The system stops before the
    kubelet has withdrawn the volume from volumesInUse, so the new pod shows one Multi-Attach event and
    waits out the six-minute timer. It is a race: on some seeds the kubelet's status round comes in time.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/115148
    - https://github.com/aws/karpenter-provider-aws/blob/04fdfbfdf5dfc84b07205ef14f070695d0a60757/designs/statefulset-disruption.md
    - https://github.com/kubernetes-sigs/karpenter/pull/1294
    - https://github.com/kubernetes/kubernetes/pull/125070
  duration: 25m
  kubernetes: "1.29"
  # The second node joins late, so that the pod starts on the first.
  nodes: [{name: node-a}, {name: node-b, joinsAt: 1m}]
  timeline:
    - &drain {at: 5m, do: drain, node: node-a}
    # The kubelet has no shutdown grace period unless one is configured.
    - {when: {what: PodGone, pod: db-0}, do: shutdown, node: node-a, grace: 0s}
  expect: &slow
    pods:
      - {name: db-0, nth: 2, node: node-b, running: 5m..11m40s}
      - {name: db-0, nth: 2, running: 11m.., sometimes: true}
    records:
      - {what: Event, message: "Multi-Attach error", count: 1, sometimes: true}
      - {what: PoweredOff, after: {what: PodGone, pod: db-0}, within: 10s}
      - {what: DetachVolume, outcome: started, forced: true, sometimes: true}
  variants:
    - name: clean-move
      description: With the machine left on, the move takes the status round, a detach and an attach.
      timeline: [*drain]
      expect: &quick
        pods: [{name: db-0, nth: 2, node: node-b, running: 5m10s..5m45s}]
        records: [{what: DetachVolume, forced: true, count: 0}]
    - name: preempted
      description: >-
        A graceful shutdown without a drain ends the same way. Its one status round comes at its start,
        while the volume is still in use.
      timeline: &preempt [{at: 5m, do: shutdown, node: node-a, grace: 30s}]
      expect: &forced
        pods: [{name: db-0, nth: 2, node: node-b, running: 11m..11m40s, sometimes: true}]
    - name: preempted-waits-for-unmounts
      description: >-
        From 1.32 a shutdown waits for the pods' own mounts. The reports expect that to cure it. In the
        model it does not: nothing waits for the status round that would clear volumesInUse.
      kubernetes: "1.32"
      timeline: *preempt
      expect: *forced
    - name: stopping-machine-holds-disk
      description: >-
        The other race: the unmount works, but EC2 holds the disk until the terminating machine is gone.
      timeline:
        - *drain
        - {when: {what: DetachVolume, outcome: started}, do: shutdown, node: node-a, grace: 30s, linger: 3m}
      expect:
        pods: [{name: db-0, nth: 2, node: node-b, running: 8m..13m}]
        records: [{what: Event, reason: FailedAttachVolume, message: ["AttachVolume.Attach failed", VolumeInUse]}]
    - name: wait-for-detach
      description: The machine is terminated only once its disks have left.
      strategies: [wait-for-detach]
      expect: *quick
    - name: out-of-service
      description: The taint after the termination skips the timer.
      addSteps:
        - {when: {what: PoweredOff}, after: 10s, do: taint, node: node-a, taint: "node.kubernetes.io/out-of-service:NoExecute"}
      expect:
        pods: [{name: db-0, nth: 2, node: node-b, running: 5m10s..5m50s}]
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
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: csi-node}
spec:
  template:
    metadata: {annotations: {volsim/csi-node-plugin: "true"}}
    spec:
      priorityClassName: system-node-critical
      tolerations: [{operator: Exists}]
      containers: [{name: plugin, image: plugin}]
