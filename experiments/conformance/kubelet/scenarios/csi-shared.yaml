apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-shared}
spec:
  description: Two pods on one node share the volume and are deleted 25 s apart.
  duration: 80s
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-b}]
  timeline:
    - at: 0s..500ms
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: second}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning}, nth: 2, after: 0s..2s, do: delete, object: pod/first}
    - {when: {what: PodGone, pod: first}, after: 25s, do: delete, object: pod/second}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-b}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: first}
spec:
  nodeName: node-b
  automountServiceAccountToken: false
  containers:
    - name: main
      image: busybox
      volumeMounts: [{name: data, mountPath: /mnt/data}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], csi: {driver: mock.csi.example, volumeHandle: disk}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], volumeName: disk}
