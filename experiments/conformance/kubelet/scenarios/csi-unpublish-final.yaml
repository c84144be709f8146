apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-unpublish-final}
spec:
  description: NodeUnpublishVolume fails (final), then recovers.
  duration: 2m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-b}]
  timeline:
    - {when: {what: PodRunning, pod: app}, do: fault, call: NodeUnpublishVolume, result: error, for: 45s}
    - {when: {what: PodRunning, pod: app}, do: delete, object: pod/app}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-b}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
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
