apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-stage-deadline-final}
spec:
  description: NodeStageVolume fails (deadline, then final); the pod is deleted.
  duration: 2m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, result: error, code: DeadlineExceeded, takesEffect: true}
    - {at: 35s, do: fault, call: NodeStageVolume, result: error}
    - {at: 80s..81s, do: delete, object: pod/app}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-b}
  expect:
    findings: [DetachedWhileMounted]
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
