apiVersion: volsim/v1
kind: Scenario
metadata: {name: busy-mount-force}
spec:
  description: As busy-mount, with a forced delete after 20 s and the release 130 s later.
  duration: 5m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - when: {what: PodRunning, pod: app}
      do: host
      node: node-a
      ops: [{op: open, path: "${podDir:app}/volumes/kubernetes.io~secret/certs", handle: 1}]
    - {when: {what: PodRunning, pod: app}, after: 1s, do: delete, object: pod/app}
    - {when: {what: PodDeleted, pod: app}, after: 20s, do: delete, object: pod/app, force: true}
    - {when: {what: PodDeleted, pod: app}, after: 150s, do: host, node: node-a, ops: [{op: close, handle: 1}]}
    # The recording ends here.
    - {when: {what: PodDirectoryRemoved, pod: app}, do: cordon, node: node-a}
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
        - {name: certs, mountPath: /mnt/certs}
        - {name: config, mountPath: /mnt/config}
  volumes:
    - {name: certs, secret: {secretName: certs}}
    - {name: config, configMap: {name: config}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {key: v1}
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {key: x}
