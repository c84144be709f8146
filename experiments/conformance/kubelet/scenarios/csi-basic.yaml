apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-basic}
spec:
  description: Start and stop a pod with an attachable ReadWriteOnce CSI volume. The lab does it ten times.
  duration: 1m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-quiet-csi}]
  timeline:
    - {when: {what: PodRunning, pod: app-0}, after: 2s..12s, do: delete, object: pod/app-0}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-quiet-csi}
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
  nodeName: node-quiet-csi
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
