apiVersion: volsim/v1
kind: Scenario
metadata: {name: subpath-symlinked-root}
spec:
  description: >-
    A configMap is mounted by subPath, and the kubelet's root lies behind a symlink. The kubelet looks for
    the unresolved path in the mount table, concludes that nothing is mounted, skips the unmount and
    cannot remove the mount point. The pod is Terminating for ever.
  sources:
    - https://bugzilla.redhat.com/show_bug.cgi?id=1623053
    - https://github.com/kubernetes/kubernetes/issues/68740
    - https://github.com/kubernetes/kubernetes/pull/68741
  duration: 40m
  kubernetes: "1.9.4"   # OpenShift 3.9, which has the subPath changes of that patch release
  kernel: rhel7
  nodes:
    - name: node-a
      rootDir: /var/lib/origin/openshift.local.volumes
      symlinks: {/var/lib/origin: /data/origin}
  timeline:
    - {at: 5m, do: delete, object: pod/app}
  expect: &stuck
    findings: [StuckTerminating, RetryLoop]
    pods: [{name: app, status: Terminating, gone: never}]
    records:
      - &busy
        what: UnmountVolume
        outcome: failed
        volume: config
        retryAfter: 2m2s
        message:
          - 'error cleaning subPath mounts for volume "config"'
          - "error deleting /var/lib/origin/openshift.local.volumes/pods/"
          - "/volume-subpaths/config/test/1: device or resource busy"
        last: 37m..
      - {what: UnmountVolume, outcome: ok, volume: "default-token-*", count: 1}
      - {what: Event, reason: FailedMount, count: 0}
  variants:
    - name: other-kernel
      description: The mount is in the kubelet's own namespace, so the kernel's rule does not matter.
      kernel: modern
      expect: *stuck
    - name: kubelet-restart
      description: >-
        No help to the node: the mount stays, and the errors come back with the second reconstruction.
        This release's first one skips configMaps, though, so meanwhile the pod's object is removed.
      addSteps: [{at: 15m, do: restart, process: kubelet, node: node-a}]
      expect:
        findings: [RetryLoop]
        pods: [{name: app, status: Gone, gone: 15m..15m15s}]
        records: [*busy, {what: UnmountVolume, outcome: failed, from: 15m, first: 18m..18m5s}]
    - name: force-delete
      description: The object goes. The mount, the directory and the errors stay.
      addSteps: [{at: 15m, do: delete, object: pod/app, force: true}]
      expect:
        findings: [RetryLoop]
        pods: [{name: app, status: Gone, gone: 15m}]
        records: [*busy, {what: PodDirectoryRemoved, count: 0}]
    - name: manual-umount
      description: The next retry succeeds, within one backoff.
      addSteps:
        - at: 15m
          do: host
          node: node-a
          ops: [{op: umount, path: "${podDir:app}/volume-subpaths/config/test/1"}]
      expect:
        pods: [{name: app, status: Gone, gone: 15m..17m15s}]
        records: [{what: UnmountVolume, outcome: ok, volume: config, first: 15m..17m2.2s}]
    - name: real-directory
      description: The root is no symlink.
      nodes: [{name: node-a, rootDir: /var/lib/origin/openshift.local.volumes}]
      expect: &clean
        pods: [{name: app, status: Gone, gone: 5m..5m20s}]
        records: [{outcome: failed, count: 0}]
    - name: resolved-root
      description: The symlink stays, and `--root-dir` names its target.
      nodes:
        - name: node-a
          rootDir: /data/origin/openshift.local.volumes
          symlinks: {/var/lib/origin: /data/origin}
      expect: *clean
    - name: secret
      description: A secret is a tmpfs, so the device numbers differ and the quick test sees the mount.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata: {name: app}
          spec:
            nodeName: node-a
            containers:
              - name: test
                image: app
                volumeMounts:
                  - {name: scratch, mountPath: /tmp}
                  - {name: config, mountPath: /etc/app.conf, subPath: app.conf}
            volumes: [{name: scratch, emptyDir: {}}, {name: config, secret: {secretName: config}}]
        - {apiVersion: v1, kind: Secret, metadata: {name: config}, stringData: {app.conf: x}}
      expect: *clean
    - name: no-subpath
      description: The whole volume is mounted.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata: {name: app}
          spec:
            nodeName: node-a
            containers:
              - name: test
                image: app
                volumeMounts:
                  - {name: scratch, mountPath: /tmp}
                  - {name: config, mountPath: /etc/app.conf}
            volumes: [{name: scratch, emptyDir: {}}, {name: config, configMap: {name: config}}]
      expect: *clean
    - name: upstream-fix
      description: The mount test resolves symlinks, as from 1.13.
      set: {mountTest.resolvesSymlinks: true}
      expect: *clean
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  nodeName: node-a
  containers:
    - name: test
      image: app
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: config, mountPath: /etc/app.conf, subPath: app.conf}
  volumes: [{name: scratch, emptyDir: {}}, {name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {app.conf: x}
