apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-mid-attach}
spec:
  description: >-
    The attach completes and the pod moves while the controller is down: only the VolumeAttachment tells.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 324s
  # The script posts an unchanged status at its first heartbeat after 300 s. This is when it did.
  set: {nodeStatus.period: 500ms, nodeStatus.reportPeriod: 308s}
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # The attacher gives no answer for node-a.
    - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
    - {at: 12s, do: restart, process: controller, downFor: 20s}
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 12s, do: clearFaults}
    - {at: 12s, do: restart, process: attacher, downFor: 1ms}
    - {at: 12s, do: delete, object: pod/pod-old}
    - at: 12.1s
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
      duration: 315s
      timeline:
        # The attacher gives no answer for node-a.
        - {at: 0s, do: fault, call: UpdateVolumeAttachment, node: node-a, result: error}
        - {at: 5s, do: restart, process: controller, downFor: 2.2s}
        # The attacher works again, and looks at every VolumeAttachment at once.
        - {at: 5s, do: clearFaults}
        - {at: 5s, do: restart, process: attacher, downFor: 1ms}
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
      set: {nodeStatus.reportPeriod: 306s}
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
