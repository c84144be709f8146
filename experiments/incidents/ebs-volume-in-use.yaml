apiVersion: volsim/v1
kind: Scenario
metadata: {name: ebs-volume-in-use}
spec:
  description: >-
    A redeployment's new pod lands on another node and cannot attach its EBS disk, because the old pod
    never finishes terminating and its kubelet therefore never detaches. Why the old pod was stuck is a
    commenter's guess: a container whose image pull met an unavailable registry has a status that counts
    as running.
  sources:
    - A Red Hat Bugzilla report against OpenShift 3.2, on "VolumeInUse" after a redeployment
    - https://github.com/kubernetes/kubernetes/issues/20262
    - https://github.com/kubernetes/kubernetes/pull/23746
  duration: 62m   # 57 minutes after the redeployment, as in the report
  kubernetes: "1.2"
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: PullImage, node: node-a, result: error, code: Unavailable, for: 6m}
    - &delete {at: 5m, do: delete, object: pod/mysql-1}
    - &replace
      at: 5m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: mysql-2}
        spec:
          nodeName: node-b
          containers: &containers [{name: mysql, image: mysql, volumeMounts: [{name: data, mountPath: /var/lib/mysql}]}]
          volumes: &volumes [{name: data, persistentVolumeClaim: {claimName: mysql}}]
  expect:
    findings: [StuckStarting, StuckTerminating, RetryLoop]
    pods: &both-stuck [{name: mysql-1, status: Terminating}, {name: mysql-2, status: ContainerCreating}]
    records:
      # The report has 53 of each, and this is that within 10%.
      - what: Event
        reason: FailedMount
        pod: mysql-2
        message: ["Unable to mount volumes for pod", "Could not attach EBS Disk", "VolumeInUse", "is already attached to an instance"]
        count: 48..58
      - {what: Event, reason: FailedSync, pod: mysql-2, message: "Error syncing pod, skipping: Could not attach", count: 48..58}
  variants:
    - name: same-node
      description: On the old pod's node the disk is there already.
      timeline:
        - {at: 0s, do: fault, call: PullImage, node: node-a, result: error, code: Unavailable, for: 5m}
        - *delete
        - at: 5m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: mysql-2}
            spec: {nodeName: node-a, containers: *containers, volumes: *volumes}
      expect:
        findings: [StuckTerminating]
        pods: [{name: mysql-2, status: Running, running: 5m..5m3s}]
    - name: old-pod-terminates
      description: The teardown follows within a round of housekeeping, and the attach at the next try after the detach.
      timeline: [*delete, *replace]
      expect:
        pods: [{name: mysql-1, status: Gone}, {name: mysql-2, status: Running, running: 5m..5m35s}]
        records:
          - {what: UnmountVolume, volume: mysql, outcome: started, after: {what: PodGone}, within: 2.1s}
          - {what: DiskAttached, node: node-b, after: {what: DiskDetached}, within: 12s}
    - name: force-delete
      description: A live kubelet does the same once the object is gone.
      addSteps: [&force {at: 20m, do: delete, object: pod/mysql-1, force: true}]
      expect:
        pods: [{name: mysql-2, status: Running, running: 20m..20m45s}]
    - name: dead-node
      description: Only that node's kubelet would ever detach.
      timeline: &death [{at: 4m, do: powerOff, node: node-a}, *delete, *replace, {at: 6m, do: delete, object: pod/mysql-1, force: true}]
      expect: &never
        findings: [StuckStarting, RetryLoop]
        pods: [{name: mysql-2, status: ContainerCreating}]
        records: [{what: DiskDetached, count: 0}, {outcome: failed, message: VolumeInUse, last: 59m..}]
    - name: dead-node-manual-detach
      description: An operator detaches the disk in the cloud's console.
      timeline: *death
      addSteps: [{at: 20m, do: detachDisk, volume: mysql}]
      expect:
        pods: [{name: mysql-2, status: Running, running: 20m..20m30s}]
    - name: controller
      description: The central controller is still blocked, since the stuck pod still wants the disk.
      kubernetes: "1.3"
      set: {pod.statelessOnRegistryError: true}
      expect:
        findings: [StuckStarting, StuckTerminating, RetryLoop]
        pods: *both-stuck
        records:
          - {what: AttachVolume, source: controller, outcome: failed, message: VolumeInUse, retryAfter: 2m0s}
          - {what: DetachVolume, count: 0}
    - name: controller-multi-attach
      description: From 1.7 one Multi-Attach event replaces the cloud's errors.
      kubernetes: "1.7"
      set: {pod.statelessOnRegistryError: true}
      expect:
        findings: [StuckStarting, StuckTerminating, RetryLoop]
        pods: *both-stuck
        records:
          - {what: Event, message: "Multi-Attach error", count: 1}
          - {message: VolumeInUse, count: 0}
    - name: controller-dead-node
      description: The controller frees a dead node's disk six minutes after the force delete.
      kubernetes: "1.7"
      timeline: *death
      expect:
        pods: [{name: mysql-2, status: Running, running: 12m..15m}]
        records: [{what: DetachVolume, outcome: started, forced: true, first: 12m..12m0.3s, count: 1}]
    - name: controller-forgets
      description: Before 1.7 a restarted controller knows no attachment, so one released meanwhile stays for good.
      kubernetes: "1.6"
      timeline: [{at: 4m, do: restart, process: controller, downFor: 2m}, *delete, *replace]
      expect:
        findings: [LeakedAttachment, StuckStarting, RetryLoop]
        pods: [{name: mysql-1, status: Gone}, {name: mysql-2, status: ContainerCreating}]
        records: [{what: DetachVolume, count: 0}, {what: AttachVolume, outcome: failed, message: VolumeInUse, last: 59m..}]
    - name: kubelet-dead-node
      description: The same release with kubelet-local detach never does.
      kubernetes: "1.7"
      set: {attach.owner: kubelet}
      timeline: *death
      expect: *never
---
apiVersion: v1
kind: Pod
metadata: {name: mysql-1}
spec:
  nodeName: node-a
  containers: [{name: mysql, image: mysql, volumeMounts: [{name: data, mountPath: /var/lib/mysql}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: mysql}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: mysql}
spec: {accessModes: [ReadWriteOnce]}
