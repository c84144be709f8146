apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-handoff-forced}
spec:
  description: As csi-handoff-stuck, but the old pod is force-deleted after 20 s.
  duration: 10m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - when: {what: PodRunning, pod: old}
      do: host
      node: node-a
      ops: [{op: open, path: "${podDir:old}/volumes/kubernetes.io~csi/disk/mount", handle: 1}]
    - {when: {what: PodRunning, pod: old}, after: 1s, do: delete, object: pod/old}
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
    - {when: {what: PodDeleted, pod: old}, after: 440s, do: host, node: node-a, ops: [{op: close, handle: 1}]}
    - {when: {what: PodDeleted, pod: old}, after: 20s, do: delete, object: pod/old, force: true}
    - {when: {what: PodRunning, pod: new}, do: delete, object: pod/new}
    # The recording ends here.
    - {when: {what: PodGone}, nth: 2, do: cordon, node: node-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
      timeline:
        - when: {what: PodRunning, pod: old}
          do: host
          node: node-a
          ops: [{op: open, path: "${podDir:old}/volumes/kubernetes.io~csi/disk/mount", handle: 1}]
        - {when: {what: PodRunning, pod: old}, after: 1s, do: delete, object: pod/old}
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
        - {when: {what: PodDeleted, pod: old}, after: 440s, do: host, node: node-a, ops: [{op: close, handle: 1}]}
        - {when: {what: PodDeleted, pod: old}, after: 20s, do: delete, object: pod/old, force: true}
        - {when: {what: PodDeleted, pod: old}, after: 440s, do: delete, object: pod/new}
        # The recording ends here.
        - {when: {what: PodDirectoryRemoved, pod: old}, do: cordon, node: node-a}
      expect:
        findings: [DetachedWhileMounted, TwoWriters]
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
