apiVersion: volsim/v1
kind: Scenario
metadata: {name: basic}
spec:
  description: Start and stop a pod with configMap, secret, emptyDir and token volumes. The lab does it ten times.
  duration: 30s
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-quiet}]
  timeline:
    - {when: {what: PodRunning, pod: app-0}, after: 3s..7s, do: delete, object: pod/app-0}
    # The recording ends here.
    - {when: {what: PodDirectoryRemoved, pod: app-0}, after: 0s..4s, do: cordon, node: node-quiet}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
---
apiVersion: v1
kind: Pod
metadata: {name: app-0}
spec:
  nodeName: node-quiet
  automountServiceAccountToken: false
  containers:
    - name: main
      image: busybox
      volumeMounts:
        - {name: config, mountPath: /mnt/config}
        - {name: certs, mountPath: /mnt/certs}
        - {name: scratch, mountPath: /mnt/scratch}
        - {name: token, mountPath: /mnt/token}
  volumes:
    - {name: config, configMap: {name: config}}
    - {name: certs, secret: {secretName: certs}}
    - {name: scratch, emptyDir: {}}
    - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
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
