apiVersion: volsim/v1
kind: Scenario
metadata: {name: detach-error-pod-returns}
spec:
  description: >-
    Detach reports an error; after 45 s a pod wants the volume on node-a again; detach succeeds 100 s
    later.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 303s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: fault, call: ControllerUnpublishVolume, node: node-a, result: error}
    - {at: 5s, do: delete, object: pod/pod-old}
    - at: 50s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-back}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    # The attacher works again, and looks at every VolumeAttachment at once.
    - {at: 150s, do: clearFaults}
    - {at: 150s, do: restart, process: attacher, downFor: 1ms}
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
    - name: "1.24.3"
      kubernetes: "1.24.3"
    - name: "1.25.3"
      kubernetes: "1.25.3"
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
