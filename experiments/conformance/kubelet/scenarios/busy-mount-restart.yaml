apiVersion: volsim/v1
kind: Scenario
metadata: {name: busy-mount-restart}
spec:
  description: As busy-mount-force, with a kubelet restart while the mount is still held.
  duration: 2m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-restart-1}]
  timeline:
    - when: {what: PodRunning, pod: app}
      do: host
      node: node-restart-1
      ops: [{op: open, path: "${podDir:app}/volumes/kubernetes.io~secret/certs", handle: 1}]
    - {when: {what: PodRunning, pod: app}, after: 1s, do: delete, object: pod/app}
    - {when: {what: PodDeleted, pod: app}, after: 20s, do: delete, object: pod/app, force: true}
    - {when: {what: PodDeleted, pod: app}, after: 40s, do: restart, process: kubelet, downFor: 10ms}
    - when: {what: PodDeleted, pod: app}
      after: 85s
      do: host
      node: node-restart-1
      ops: [{op: close, handle: 1}]
    # The recording ends here.
    - {when: {what: PodDirectoryRemoved, pod: app}, do: cordon, node: node-restart-1}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  nodeName: node-restart-1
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
