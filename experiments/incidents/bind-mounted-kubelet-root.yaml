apiVersion: volsim/v1
kind: Scenario
metadata: {name: bind-mounted-kubelet-root}
spec:
  description: >-
    The kubelet's directory is a shared bind mount, so every mount under it shows up under two paths. Before
    an unstage the kubelet looks for other mounts of the device, finds the staging mount's own twin, and
    refuses for ever.
  sources:
    - https://github.com/kubernetes-sigs/aws-ebs-csi-driver/issues/1264
    - https://github.com/kubernetes/kubernetes/pull/106612
    - https://github.com/kubernetes/kubernetes/pull/112607
  duration: 20m
  kubernetes: "1.25.0"
  nodes: [{name: node-a, binds: {/var/lib/kubelet: /mnt/data/kubelet}}]
  timeline: [{at: 2m, do: delete, object: pod/web}]
  expect:
    findings: [RetryLoop]
    pods: [{name: web, status: Gone}]
    records:
      - what: UnmountDevice
        outcome: failed
        retryAfter: 2m2s
        message: ["GetDeviceMountRefs check failed", "is still mounted by other references [/mnt/data/kubelet/plugins/"]
      - {what: NodeUnstageVolume, count: 0}
      - {what: DetachVolume, count: 0}
  variants:
    - name: upstream-fix
      description: From 1.26 only the part of the path from the plugins directory on is compared.
      set: {referenceCheck.ignores: plugin-tail}
      expect: &clean
        records: [{what: DetachVolume, outcome: ok, forced: false, first: 2m..2m30s}]
    - name: real-directory
      description: The kubelet is pointed at the real directory.
      nodes: [{name: node-a, rootDir: /mnt/data/kubelet}]
      expect: *clean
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
