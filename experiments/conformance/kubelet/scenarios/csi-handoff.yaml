apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-handoff}
spec:
  description: The old pod is deleted as its replacement is created on the other node. The lab does it six times.
  duration: 2m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {when: {what: PodRunning, pod: app-0}, after: 2s..12s, do: delete, object: pod/app-0}
    - when: {what: PodDeleted, pod: app-0}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: app-1}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: app-1}, after: 2s..12s, do: delete, object: pod/app-1}
    - when: {what: PodDeleted, pod: app-1}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: app-2}
        spec:
          nodeName: node-a
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: app-2}, do: delete, object: pod/app-2}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, nth: 3, after: 2s, do: cordon, node: node-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
---
apiVersion: v1
kind: Pod
metadata: {name: app-0}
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
