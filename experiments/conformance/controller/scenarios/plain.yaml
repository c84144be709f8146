apiVersion: volsim/v1
kind: Scenario
metadata: {name: plain}
spec:
  description: >-
    Ten times: create a pod with a fresh RWO volume, let it run, delete it.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 40s
  nodes: [{name: node-a, kubernetes: "1.34"}]
  timeline:
    - at: 1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-0}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-0}}]
    - {at: 3s, do: delete, object: pod/pod-0}
    - at: 5s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-1}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {at: 7s, do: delete, object: pod/pod-1}
    - at: 9s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-2}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - {at: 11s, do: delete, object: pod/pod-2}
    - at: 13s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-3}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - {at: 15s, do: delete, object: pod/pod-3}
    - at: 17s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-4}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - {at: 19s, do: delete, object: pod/pod-4}
    - at: 21s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-5}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - {at: 23s, do: delete, object: pod/pod-5}
    - at: 25s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-6}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - {at: 27s, do: delete, object: pod/pod-6}
    - at: 29s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-7}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
    - {at: 31s, do: delete, object: pod/pod-7}
    - at: 33s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-8}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-8}}]
    - {at: 35s, do: delete, object: pod/pod-8}
    - at: 37s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-9}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-9}}]
    - {at: 39s, do: delete, object: pod/pod-9}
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
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-8}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-9}
spec: {accessModes: [ReadWriteOnce]}
