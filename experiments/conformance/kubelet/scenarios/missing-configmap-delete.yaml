apiVersion: volsim/v1
kind: Scenario
metadata: {name: missing-configmap-delete}
spec:
  description: A pod is deleted while it waits for a missing configMap.
  duration: 40s
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - {at: 20s, do: delete, object: pod/app}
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
