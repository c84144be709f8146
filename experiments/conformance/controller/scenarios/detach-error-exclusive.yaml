apiVersion: volsim/v1
kind: Scenario
metadata: {name: detach-error-exclusive}
spec:
  description: >-
    As a real exclusive disk would: node-b's attach fails for as long as node-a's detach does (40 s).
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 49s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: fault, call: ControllerUnpublishVolume, node: node-a, result: error}
    - {at: 5s, do: fault, call: ControllerPublishVolume, node: node-b, result: error}
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 5.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    # The 40 s end at any point of a turn. The attacher then looks at every VolumeAttachment at once.
    - {at: 45.1s..45.7s, do: clearFaults}
    - {when: {what: Step, message: clearFaults}, do: restart, process: attacher, downFor: 1ms}
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 75s
    - name: "1.22.4"
      kubernetes: "1.22.4"
      duration: 75s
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
