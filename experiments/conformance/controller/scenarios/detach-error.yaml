apiVersion: volsim/v1
kind: Scenario
metadata: {name: detach-error}
spec:
  description: >-
    Detach from node-a reports an error for 400 s while pod-new waits on node-b, then succeeds.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 409s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: fault, call: ControllerUnpublishVolume, node: node-a, result: error}
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 6s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 406s, do: clearFaults}
    - {at: 406s, do: restart, process: attacher, downFor: 1ms}
  expect: {findings: [RetryLoop]}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 470s
      expect: {findings: []}
    - name: "1.24.3"
      kubernetes: "1.24.3"
      duration: 470s
      expect: {findings: []}
    - name: "1.25.3"
      kubernetes: "1.25.3"
      duration: 470s
      expect: {findings: []}
    - name: "1.29.4"
      kubernetes: "1.29.4"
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
