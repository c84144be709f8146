apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-pod-moved}
spec:
  description: >-
    While the controller is down, pod-old is deleted and unmounted and pod-new appears on node-b.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 31s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 5s, do: restart, process: controller, downFor: 20s}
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
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 13s
      timeline:
        - {at: 5s, do: restart, process: controller, downFor: 2.2s}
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
