apiVersion: volsim/v1
kind: Scenario
metadata: {name: configmap-update}
spec:
  description: Update a configMap mounted whole and through subPath, five times.
  duration: 9m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - when: {what: PodRunning, pod: app}
      after: 0s..50s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v1}}
    - when: {what: MountVolume, outcome: ok, volume: config}
      nth: 2
      after: 0s..50s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v2}}
    - when: {what: MountVolume, outcome: ok, volume: config}
      nth: 3
      after: 0s..50s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v3}}
    - when: {what: MountVolume, outcome: ok, volume: config}
      nth: 4
      after: 0s..50s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v4}}
    - when: {what: MountVolume, outcome: ok, volume: config}
      nth: 5
      after: 0s..50s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v5}}
    - {when: {what: MountVolume, outcome: ok, volume: config}, nth: 6, do: delete, object: pod/app}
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
      volumeMounts:
        - {name: config, mountPath: /mnt/whole}
        - {name: config, mountPath: /mnt/file, subPath: key}
  volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {key: v0}
