apiVersion: volsim/v1
kind: Scenario
metadata: {name: nested-mounts}
spec:
  description: One configMap is mounted inside another's mountPath; both are updated.
  duration: 4m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - when: {what: PodRunning, pod: app}
      after: 5s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {key: v2}}
    - when: {what: PodRunning, pod: app}
      after: 5s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: outer}, data: {key: v2}}
    - when: {what: MountVolume, outcome: ok, volume: outer}
      nth: 2
      after: 1s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: outer}, data: {key: v2, component: clash}}
    - {when: {what: MountVolume, outcome: ok, volume: outer}, nth: 2, after: 101s, do: delete, object: pod/app}
    # The recording ends here.
    - {when: {what: PodGone, pod: app}, do: cordon, node: node-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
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
        - {name: inner, mountPath: /etc/app/component}
        - {name: outer, mountPath: /etc/app}
  volumes:
    - {name: inner, configMap: {name: inner}}
    - {name: outer, configMap: {name: outer}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: inner}
data: {key: v1}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: outer}
data: {key: v1}
