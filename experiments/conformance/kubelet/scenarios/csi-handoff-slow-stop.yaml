apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-handoff-slow-stop}
spec:
  description: A hand-off while the old pod's container ignores SIGTERM for its 30 s of grace.
  duration: 100s
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: PodRunning, pod: old}, after: 3s, do: delete, object: pod/old}
    - when: {what: PodDeleted, pod: old}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: new}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: new}, do: delete, object: pod/new}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, nth: 2, after: 2s, do: cordon, node: node-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: old, annotations: {volsim/stop-time: 1h}}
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
