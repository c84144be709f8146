apiVersion: volsim/v1
kind: Scenario
metadata: {name: missing-configmap}
spec:
  description: A pod names a configMap that is created only 420 s later.
  duration: 9m
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - at: 420s
      do: apply
      manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v1}}
    - {when: {what: PodRunning, pod: app}, do: delete, object: pod/app}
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
        - {name: config, mountPath: /mnt/config}
        - {name: certs, mountPath: /mnt/certs}
  volumes:
    - {name: config, configMap: {name: config}}
    - {name: certs, secret: {secretName: certs}}
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {key: x}
