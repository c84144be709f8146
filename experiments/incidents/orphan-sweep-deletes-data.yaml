apiVersion: volsim/v1
kind: Scenario
metadata: {name: orphan-sweep-deletes-data}
spec:
  description: >-
    An orphaned pod's volumes directory is gone while its subPath mount remains. The sweep looks only at the
    first, and removes the pod's directory recursively. Its guard compares device numbers, which a bind
    mount from the same disk passes. The reporter could not say how the node got into that state, so the
    steps here set it up.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/72257
    - https://github.com/kubernetes/kubernetes/pull/72291
    - https://github.com/kubernetes/kubernetes/pull/37698
  duration: 20m
  kubernetes: "1.13.0"
  timeline:
    - {at: 2m, do: stop, process: kubelet, node: node-a}
    - {at: 2m, do: crashContainer, object: pod/web}
    - {at: 2m, do: delete, object: pod/web, force: true}
    - at: 2m
      do: host
      node: node-a
      ops:
        - {op: umount, path: "${podDir:web}/volumes/kubernetes.io~local-volume/data"}
        - {op: rmdir, path: "${podDir:web}/volumes/kubernetes.io~local-volume/data"}
    - {at: 3m, do: start, process: kubelet, node: node-a}
  expect:
    findings: [DataDeleted, LeakedMount, OrphanedDirectory]
    records: [{what: OrphanedPod, message: ["volume-subpaths/data/app/0", "device or resource busy"]}]
  variants:
    - name: upstream-fix
      description: >-
        The sweep leaves a pod's directory alone while it has subPaths. The data is safe, and the mount
        stays.
      set: {orphans.checksSubPaths: true}
      expect:
        findings: [LeakedMount, OrphanedDirectory]
        records: [{what: OrphanedPod, message: "volume subpaths are still present on disk"}]
    - name: unmounted-by-hand
      description: The subPath is unmounted before the kubelet starts.
      addSteps: [{at: 2m30s, do: host, node: node-a, ops: [{op: umount, path: "${podDir:web}/volume-subpaths/data/app/0"}]}]
      expect:
        records: [{what: PodDirectoryRemoved, pod: web}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  automountServiceAccountToken: false
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data, subPath: app}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], volumeName: data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  local: {path: /srv/data}
