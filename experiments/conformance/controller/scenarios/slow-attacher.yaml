apiVersion: volsim/v1
kind: Scenario
metadata: {name: slow-attacher}
spec:
  description: >-
    The attacher takes 1, 3, 10, 30 and 90 s to attach: how late does the controller notice?
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 155s
  nodes: [{name: node-a, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 0s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-1}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 1s, do: clearFaults}
    - {at: 1s, do: restart, process: attacher, downFor: 1ms}
    # The attacher gives no answer for node-a.
    - {at: 4s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 4s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-3}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 7s, do: clearFaults}
    - {at: 7s, do: restart, process: attacher, downFor: 1ms}
    # The attacher gives no answer for node-a.
    - {at: 10s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 10s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-10}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-10}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 20s, do: clearFaults}
    - {at: 20s, do: restart, process: attacher, downFor: 1ms}
    # The attacher gives no answer for node-a.
    - {at: 23s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 23s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-30}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-30}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 53s, do: clearFaults}
    - {at: 53s, do: restart, process: attacher, downFor: 1ms}
    # The attacher gives no answer for node-a.
    - {at: 56s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - at: 56s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-90}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-90}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 146s, do: clearFaults}
    - {at: 146s, do: restart, process: attacher, downFor: 1ms}
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-3}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-10}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-30}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-90}
spec: {accessModes: [ReadWriteOnce]}
