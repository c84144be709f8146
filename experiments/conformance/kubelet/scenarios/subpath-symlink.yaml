apiVersion: volsim/v1
kind: Scenario
metadata: {name: subpath-symlink}
spec:
  description: As subpath, with the kubelet root behind a symlink.
  duration: 3m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-symlink, symlinks: {/var/lib/kubelet: /var/lib/kubelet-real}}]
  timeline:
    - {when: {what: PodRunning, pod: plain}, after: 0s..1s, do: delete, object: pod/plain}
    - when: {what: PodGone, pod: plain}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: updated}
        spec:
          nodeName: node-symlink
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: config, mountPath: /mnt/file, subPath: key}]
          volumes: [{name: config, configMap: {name: config}}]
    - when: {what: PodRunning, pod: updated}
      after: 5s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v2}}
    - when: {what: MountVolume, outcome: ok, volume: config, pod: updated}
      nth: 2
      after: 0s..4s
      do: crashContainer
      object: pod/updated
    - {when: {what: ContainerExited, pod: updated}, after: 40s..41s, do: delete, object: pod/updated}
    # The recording ends here.
    - {when: {what: PodDirectoryRemoved, pod: updated}, do: cordon, node: node-symlink}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
---
apiVersion: v1
kind: Pod
metadata: {name: plain}
spec:
  nodeName: node-symlink
  automountServiceAccountToken: false
  containers:
    - name: main
      image: busybox
      volumeMounts: [{name: config, mountPath: /mnt/file, subPath: key}]
  volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {key: v1}
