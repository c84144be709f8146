apiVersion: volsim/v1
kind: Scenario
metadata: {name: configmap-deleted}
spec:
  description: A running pod's configMap is deleted, so that remounts fail, and later comes back.
  duration: 8m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: PodRunning, pod: app}, do: delete, object: configmap/config}
    - when: {what: PodRunning, pod: app}
      after: 260s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v2}}
    - {when: {what: MountVolume, outcome: ok, volume: config}, nth: 2, do: delete, object: pod/app}
    # The recording ends here.
    - {when: {what: PodGone, pod: app}, do: cordon, node: node-a}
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
      volumeMounts: [{name: config, mountPath: /mnt/config}]
  volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {key: v1}
