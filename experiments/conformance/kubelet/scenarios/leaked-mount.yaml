apiVersion: volsim/v1
kind: Scenario
metadata: {name: leaked-mount}
spec:
  description: Another container has a copy of the secret's mount (hostPath) when the pod is deleted.
  duration: 40s
  kubernetes: "1.34.3"
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-b}]
  timeline:
    - when: {what: PodRunning, pod: app}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: collector}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: host, mountPath: /mnt/host}]
          volumes: [{name: host, hostPath: {path: /var/lib}}]
    - {when: {what: PodRunning, pod: collector}, do: delete, object: pod/app}
    - {when: {what: PodGone, pod: app}, do: delete, object: pod/collector}
    # The recording ends here.
    - {when: {what: PodGone, pod: collector}, do: cordon, node: node-b}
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
  nodeName: node-b
  automountServiceAccountToken: false
  containers:
    - name: main
      image: busybox
      volumeMounts: [{name: certs, mountPath: /mnt/certs}]
  volumes: [{name: certs, secret: {secretName: certs}}]
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {key: x}
