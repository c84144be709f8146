apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-hang-move}
spec:
  description: >-
    Attach to node-a is never answered; the pod moves to node-b after 30 s.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 343s
  # The script posts an unchanged status at its first heartbeat after 300 s. This is when it did.
  set: {nodeStatus.period: 500ms, nodeStatus.reportPeriod: 308s}
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - {at: 30s, do: delete, object: pod/pod-old}
    - at: 30.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      set: {nodeStatus.reportPeriod: 309.5s}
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
