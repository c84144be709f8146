apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-no-controller}
spec:
  description: A CSI volume on a kubelet with enableControllerAttachDetach off.
  duration: 3m
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false, attach.owner: kubelet}
  nodes: [{name: node-self-a}]
  timeline:
    - {at: 150s..151s, do: delete, object: pod/app}
    # The recording ends here.
    - {when: {what: PodGone, pod: app}, after: 17s, do: cordon, node: node-self-a}
  expect:
    findings: []
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
      timeline:
        - {when: {what: PodRunning, pod: app}, after: 0s..1s, do: delete, object: pod/app}
        # The recording ends here.
        - {when: {what: DetachVolume, outcome: ok}, after: 17s, do: cordon, node: node-self-a}
---
apiVersion: v1
kind: Pod
metadata: {name: app}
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
