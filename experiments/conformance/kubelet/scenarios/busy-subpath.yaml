apiVersion: volsim/v1
kind: Scenario
metadata: {name: busy-subpath}
spec:
  description: A subPath bind mount is held open for 45 s after the pod is deleted.
  duration: 100s
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - when: {what: PodRunning, pod: app}
      do: host
      node: node-a
      ops: [{op: open, path: "${podDir:app}/volume-subpaths/config/main/0", handle: 1}]
    - {when: {what: PodRunning, pod: app}, after: 1s, do: delete, object: pod/app}
    - {when: {what: PodDeleted, pod: app}, after: 45s, do: host, node: node-a, ops: [{op: close, handle: 1}]}
    # The recording ends here.
    - {when: {what: PodDirectoryRemoved, pod: app}, do: cordon, node: node-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  nodeName: node-a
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
