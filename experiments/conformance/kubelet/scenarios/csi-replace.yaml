apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-replace}
spec:
  description: "A pod is replaced on the same node: at once, then 0, 3 and 12 s after it is gone."
  duration: 3m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-b}]
  timeline:
    - {when: {what: PodRunning, pod: app-0}, after: 3s, do: delete, object: pod/app-0}
    - when: {what: PodRunning, pod: app-0}
      after: 3s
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
    - {when: {what: PodRunning, pod: app-1}, after: 3s, do: delete, object: pod/app-1}
    - when: {what: PodGone, pod: app-1}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: app-2}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: app-2}, after: 3s, do: delete, object: pod/app-2}
    - when: {what: PodGone, pod: app-2}
      after: 3s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: app-3}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: app-3}, after: 3s, do: delete, object: pod/app-3}
    - when: {what: PodGone, pod: app-3}
      after: 12s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: app-4}
        spec:
          nodeName: node-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: PodRunning, pod: app-4}, do: delete, object: pod/app-4}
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
