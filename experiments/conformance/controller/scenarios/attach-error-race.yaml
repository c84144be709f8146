apiVersion: volsim/v1
kind: Scenario
metadata: {name: attach-error-race}
spec:
  description: >-
    Eight volumes: attach to node-a keeps failing, and 2 s later a second pod wants each on node-b.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 141s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    - {at: 0s, do: fault, call: ControllerPublishVolume, node: node-a, result: error}
    - at: 0s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old0}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-0}}]
    - at: 2s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new0}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-0}}]
    - at: 2.3s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old1}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - at: 4.3s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new1}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - at: 4.6s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old2}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - at: 6.6s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new2}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - at: 6.9s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old3}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - at: 8.9s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new3}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - at: 9.2s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old4}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - at: 11.2s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new4}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - at: 11.5s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old5}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - at: 13.5s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new5}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - at: 13.8s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old6}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - at: 15.8s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new6}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - at: 16.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old7}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
    - at: 18.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new7}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
  expect: {findings: []}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-0}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-2}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-3}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-4}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-5}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-6}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-7}
spec: {accessModes: [ReadWriteOnce]}
