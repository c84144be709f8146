apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-error-recover}
spec:
  description: >-
    Attach reports an error for 80 s, then succeeds in the middle of the controller's backoff.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 137s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, node: node-a, result: error}
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 80s, do: clearFaults}
    - {at: 80s, do: restart, process: attacher, downFor: 1ms}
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
