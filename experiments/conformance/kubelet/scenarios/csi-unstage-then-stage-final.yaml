apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-unstage-then-stage-final}
spec:
  description: NodeUnstageVolume fails, a second pod's NodeStageVolume gets a final error, and that pod is deleted.
  duration: 2m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: PodRunning, pod: old}, do: fault, call: NodeUnstageVolume, result: error}
    - {when: {what: PodRunning, pod: old}, do: fault, call: NodeStageVolume, result: error}
    - {when: {what: PodRunning, pod: old}, do: delete, object: pod/old}
    - when: {what: PodGone, pod: old}
      after: 5s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: new}
        spec:
          nodeName: node-a
          automountServiceAccountToken: false
          containers: [{name: main, image: busybox, volumeMounts: [{name: data, mountPath: /mnt/data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodCreated, pod: new}, after: 25s, do: clearFaults, call: NodeUnstageVolume}
    - {when: {what: PodCreated, pod: new}, after: 25s, do: delete, object: pod/new}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-a}
  expect:
    findings: [DetachedWhileMounted]
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: old}
spec:
  nodeName: node-a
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
