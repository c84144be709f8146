apiVersion: volsim/v1
kind: Scenario
metadata: {name: drift-detached}
spec:
  description: >-
    The VolumeAttachment of a running pod is set to attached=false and stays so for 100 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 113s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 5s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - {at: 5s, do: resetStatus, object: volumeattachment/vol-1, node: node-a}
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 105s, do: clearFaults}
    - {at: 105s, do: restart, process: attacher, downFor: 1ms}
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
