apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-mid-detach}
spec:
  description: >-
    A detach is unanswered across the restart, until 30 s after it; pod-new waits on node-b.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 70s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 5s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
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
    - {at: 17s, do: restart, process: controller, downFor: 20s}
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 67s, do: clearFaults}
    - {at: 67s, do: restart, process: attacher, downFor: 1ms}
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 47s
      timeline:
        # The attacher gives no answer for node-a.
        - {at: 5s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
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
        - {at: 12s, do: restart, process: controller, downFor: 2.2s}
        # The attacher works again, and looks at every VolumeAttachment at once.
        - {at: 44.2s, do: clearFaults}
        - {at: 44.2s, do: restart, process: attacher, downFor: 1ms}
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
