apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-no-controller-handoff}
spec:
  description: As csi-handoff-stuck, on kubelets that attach for themselves (works on 1.17, not on 1.34).
  duration: 12m
  kubernetes: "1.17.5"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false, attach.owner: kubelet, attacher.retryCap: 1s}
  nodes: [{name: node-self-a}, {name: node-self-b}]
  timeline:
    - when: {what: PodRunning, pod: old}
      do: host
      node: node-self-a
      ops: [{op: open, path: "${podDir:old}/volumes/kubernetes.io~csi/disk/mount", handle: 1}]
    - {when: {what: PodRunning, pod: old}, after: 1s, do: delete, object: pod/old}
    - when: {what: PodDeleted, pod: old}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: new}
        spec:
          nodeName: node-self-b
          automountServiceAccountToken: false
          containers:
            - name: main
              image: busybox
              volumeMounts: [{name: data, mountPath: /mnt/data}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - when: {what: PodDeleted, pod: old}
      after: 440s
      do: host
      node: node-self-a
      ops: [{op: close, handle: 1}]
    - {when: {what: PodRunning, pod: new}, do: delete, object: pod/new}
    # The recording ends here.
    - {when: {what: PodGone}, nth: 2, do: cordon, node: node-self-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
---
apiVersion: v1
kind: Pod
metadata: {name: old}
spec:
  nodeName: node-self-a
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
