apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-hang-delete}
spec:
  description: >-
    Attach is never answered; the pod is deleted after 400 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 488s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - {at: 400s, do: delete, object: pod/pod-old}
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
---
apiVersion: v1
kind: Pod
metadata: {name: pod-old}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
