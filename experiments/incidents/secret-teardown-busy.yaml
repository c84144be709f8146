apiVersion: volsim/v1
kind: Scenario
metadata: {name: secret-teardown-busy}
spec:
  description: >-
    The teardown of a pod's secrets fails as busy, and the pod is Terminating for ever. The report never
    found the cause, so the leaked mount here is a hypothesis: another container has a private copy of the
    tmpfs mounts, and the kernel refuses to remove or rename a mount point of any namespace.
  sources:
    - https://bugzilla.redhat.com/show_bug.cgi?id=1449097
    - https://github.com/kubernetes/kubernetes/issues/48866
    - https://github.com/kubernetes/kubernetes/pull/43878
  duration: 40m
  kubernetes: "1.6.1"   # OpenShift 3.6
  kernel: rhel7
  # The odd answer of findmnt is in the report's log. It changes log text only, and explains nothing.
  set: {kubelet.containerized: slave, kubelet.findmntAnswer: /sys}
  nodes: [{name: node-a, rootDir: /var/lib/origin/openshift.local.volumes}]
  timeline:
    # Only the mounts that exist when a container starts are copied into it.
    - at: 1m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: monitor}
        spec:
          nodeName: node-a
          containers: [{name: agent, image: agent, volumeMounts: [{name: host, mountPath: /host/var/lib}]}]
          volumes: [{name: host, hostPath: {path: /var/lib}}]
    - &delete {at: 5m, do: delete, object: pod/fluentd}
  expect:
    findings: [StuckTerminating, RetryLoop]
    pods: [{name: fluentd, status: Terminating}]
    records:
      - {what: UnmountVolume, outcome: failed, volume: certs, message: "with: remove ", count: 1}
      - &rename
        what: UnmountVolume
        outcome: failed
        volume: certs
        retryAfter: 2m0s
        message: ["UnmountVolume.TearDown failed", "with: rename ", "/wrapped_certs.deleting~", "device or resource busy"]
        last: 37m..
      - {what: UnmountVolume, outcome: failed, volume: "default-token-*", retryAfter: 2m0s}
      - {what: OrphanedPod, message: "volumes not yet removed.  Reducing cpu to minimum", from: 10m, until: 11m, count: 30..31}
      - {what: DeletionHeld, message: "some volumes have not been cleaned up", from: 10m, until: 11m, count: 6..7}
  variants:
    - name: no-rename
      description: Upstream dropped the rename in 1.7. That ends the leak of empty directories, and cures nothing.
      set: {emptyDir.renamesFirst: false}
      expect:
        findings: [StuckTerminating, RetryLoop]
        pods: [{name: fluentd, status: Terminating}]
        records:
          - {what: UnmountVolume, outcome: failed, volume: certs, retryAfter: 2m0s, message: ["with: remove ", busy]}
          - {message: "with: rename ", count: 0}
    - name: modern-kernel
      description: With Linux 3.18, or `fs.may_detach_mounts=1`, the removal detaches the copies.
      kernel: modern
      expect: &clean
        pods: [{name: fluentd, status: Gone, gone: 5m..5m20s}]
        records: [{outcome: failed, count: 0}]
    - name: slave-propagation
      description: The holder's copies follow the host's unmounts.
      timeline:
        - at: 1m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: monitor}
            spec:
              nodeName: node-a
              containers:
                - name: agent
                  image: agent
                  volumeMounts: [{name: host, mountPath: /host/var/lib, mountPropagation: HostToContainer}]
              volumes: [{name: host, hostPath: {path: /var/lib}}]
        - *delete
      expect: *clean
    - name: holder-stopped
      description: The copies go with the holder, and the next retry succeeds.
      addSteps: [{at: 15m, do: delete, object: pod/monitor}]
      expect:
        pods: [{name: fluentd, status: Gone, gone: 15m..17m20s}]
    - name: force-delete
      description: It hides the symptom.
      addSteps: [{at: 15m, do: delete, object: pod/fluentd, force: true}]
      expect:
        findings: [RetryLoop]
        pods: [{name: fluentd, status: Gone}]
        records: [*rename]
    - name: no-deletion-gate
      description: Why it "did not happen on 3.5". The same failure is there, and the pod's object goes anyway.
      kubernetes: "1.5"
      expect:
        findings: [RetryLoop]
        pods: [{name: fluentd, status: Gone, gone: 5m..5m20s}]
        records: [*rename]
    - name: kubelet-holds-copy
      description: >-
        A second hypothesis. The kubelet's container restarts after the pod began, and has private copies
        under /rootfs. They are in its own namespace, so no kernel helps.
      kernel: modern
      set: {kubelet.containerized: private}
      timeline: [&restart {at: 2m, do: restart, process: kubelet, node: node-a}, *delete]
      expect:
        findings: [StuckTerminating, RetryLoop]
        records: [*rename]
    - name: kubelet-holds-copy-restarted
      description: Under that hypothesis another restart of the kubelet's container is the cure.
      kernel: modern
      set: {kubelet.containerized: private}
      timeline: [*restart, *delete, {at: 15m, do: restart, process: kubelet, node: node-a}]
      expect:
        pods: [{name: fluentd, status: Gone, gone: 15m..15m20s}]
        records: [{what: PodDirectoryRemoved, pod: fluentd, first: 18m..18m10s}]
---
apiVersion: v1
kind: Pod
metadata: {name: fluentd}
spec:
  nodeName: node-a
  containers: [{name: fluentd, image: fluentd, volumeMounts: [{name: certs, mountPath: /etc/fluent/keys}]}]
  volumes: [{name: certs, secret: {secretName: certs}}]
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {ca: x}
