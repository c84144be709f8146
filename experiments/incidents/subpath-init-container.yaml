apiVersion: volsim/v1
kind: Scenario
metadata: {name: subpath-init-container}
spec:
  description: >-
    An init container mounts a configMap by subPath, and /var/lib/kubelet is a symlink. The bind mount
    outlives the container, the kubelet's mount test misses it, and the pod is Terminating for ever.
  sources:
    - Platform9 knowledge base, "Pod Stuck in Terminating State Due to Inability to Clean Volume subPath Mount"
    - https://github.com/kubernetes/kubernetes/issues/68740
    - https://github.com/kubernetes/kubernetes/pull/68741
  duration: 40m
  # The report names no version. Its error text needs the generic cleanup and its defect the old mount
  # test, which fits a late patch release of 1.11 or 1.12.
  kubernetes: "1.12"
  set: {subPath.genericCleanup: true}
  nodes:
    - name: node-a
      rootDir: /var/lib/kubelet
      symlinks: {/var/lib/kubelet: /mnt/docker-images/kubelet}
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
          - "error processing /var/lib/kubelet/pods/"
          - "/volume-subpaths/config/init-filesystem: error cleaning subpath mount /var/lib/kubelet/pods/"
          - "/volume-subpaths/config/init-filesystem/7: device or resource busy"
        last: 37m..
      - {what: UnmountVolume, outcome: ok, volume: "default-token-*", count: 1}
      - {what: Event, reason: FailedMount, count: 0}
  variants:
    - name: other-kernel
      description: The mount is in the kubelet's own namespace, so the kernel's rule does not matter.
      kernel: rhel7
      expect: *stuck
    - name: kubelet-restart
      description: No help. Reconstruction finds the volume, and the backoff starts over.
      addSteps: [{at: 15m, do: restart, process: kubelet, node: node-a}]
      expect:
        findings: [StuckTerminating, RetryLoop]
        pods: [{name: app, status: Terminating}]
        records: [*busy, {what: UnmountVolume, outcome: failed, retryAfter: 500ms, count: 2, last: 15m..15m5s}]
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
          ops: [{op: umount, path: "${podDir:app}/volume-subpaths/config/init-filesystem/7"}]
      expect:
        pods: [{name: app, status: Gone, gone: 15m..17m15s}]
        records: [{what: UnmountVolume, outcome: ok, volume: config, first: 15m..17m2.2s}]
    - name: real-directory
      description: The root is no symlink.
      nodes: [{name: node-a, rootDir: /var/lib/kubelet}]
      expect: &clean
        pods: [{name: app, status: Gone, gone: 5m..5m20s}]
        records: [{outcome: failed, count: 0}]
    - name: resolved-root
      description: The symlink stays, and `--root-dir` names its target.
      nodes:
        - name: node-a
          rootDir: /mnt/docker-images/kubelet
          symlinks: {/var/lib/kubelet: /mnt/docker-images/kubelet}
      expect: *clean
    - name: secret
      description: A secret is a tmpfs, so the device numbers differ and the quick test sees the mount.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata: {name: app}
          spec:
            nodeName: node-a
            initContainers:
              - name: init-filesystem
                image: app
                volumeMounts:
                  - {name: scratch, mountPath: /srv/0}
                  - {name: scratch, mountPath: /srv/1}
                  - {name: scratch, mountPath: /srv/2}
                  - {name: scratch, mountPath: /srv/3}
                  - {name: scratch, mountPath: /srv/4}
                  - {name: scratch, mountPath: /srv/5}
                  - {name: scratch, mountPath: /srv/6}
                  - {name: config, mountPath: /etc/app.conf, subPath: app.conf}
            containers: [{name: app, image: app, volumeMounts: [{name: scratch, mountPath: /srv}]}]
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
            initContainers:
              - name: init-filesystem
                image: app
                volumeMounts:
                  - {name: scratch, mountPath: /srv/0}
                  - {name: scratch, mountPath: /srv/1}
                  - {name: scratch, mountPath: /srv/2}
                  - {name: scratch, mountPath: /srv/3}
                  - {name: scratch, mountPath: /srv/4}
                  - {name: scratch, mountPath: /srv/5}
                  - {name: scratch, mountPath: /srv/6}
                  - {name: config, mountPath: /etc/app.conf}
            containers: [{name: app, image: app, volumeMounts: [{name: scratch, mountPath: /srv}]}]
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
  initContainers:
    - name: init-filesystem
      image: app
      volumeMounts:
        - {name: scratch, mountPath: /srv/0}
        - {name: scratch, mountPath: /srv/1}
        - {name: scratch, mountPath: /srv/2}
        - {name: scratch, mountPath: /srv/3}
        - {name: scratch, mountPath: /srv/4}
        - {name: scratch, mountPath: /srv/5}
        - {name: scratch, mountPath: /srv/6}
        - {name: config, mountPath: /etc/app.conf, subPath: app.conf}
  containers: [{name: app, image: app, volumeMounts: [{name: scratch, mountPath: /srv}]}]
  volumes: [{name: scratch, emptyDir: {}}, {name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {app.conf: x}
