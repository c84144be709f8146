apiVersion: volsim/v1
kind: Scenario
metadata: {name: handoff-race}
spec:
  description: >-
    Ten times: a pod waits on node-b, a second later another on node-c; who gets the released volume?
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 63s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}, {name: node-c, kubernetes: "1.34"}]
  timeline:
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
        metadata: {name: pod-first0}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-0}}]
    - at: 3s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second0}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-0}}]
    - {at: 4s, do: delete, object: pod/pod-old0}
    - at: 6s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old1}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - at: 8s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first1}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - at: 9s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second1}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {at: 10s, do: delete, object: pod/pod-old1}
    - at: 12s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old2}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - at: 14s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first2}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - at: 15s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second2}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-2}}]
    - {at: 16s, do: delete, object: pod/pod-old2}
    - at: 18s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old3}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - at: 20s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first3}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - at: 21s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second3}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-3}}]
    - {at: 22s, do: delete, object: pod/pod-old3}
    - at: 24s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old4}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - at: 26s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first4}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - at: 27s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second4}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-4}}]
    - {at: 28s, do: delete, object: pod/pod-old4}
    - at: 30s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old5}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - at: 32s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first5}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - at: 33s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second5}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-5}}]
    - {at: 34s, do: delete, object: pod/pod-old5}
    - at: 36s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old6}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - at: 38s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first6}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - at: 39s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second6}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-6}}]
    - {at: 40s, do: delete, object: pod/pod-old6}
    - at: 42s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old7}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
    - at: 44s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first7}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
    - at: 45s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second7}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-7}}]
    - {at: 46s, do: delete, object: pod/pod-old7}
    - at: 48s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old8}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-8}}]
    - at: 50s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first8}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-8}}]
    - at: 51s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second8}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-8}}]
    - {at: 52s, do: delete, object: pod/pod-old8}
    - at: 54s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-old9}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-9}}]
    - at: 56s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-first9}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-9}}]
    - at: 57s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-second9}
        spec:
          nodeName: node-c
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-9}}]
    - {at: 58s, do: delete, object: pod/pod-old9}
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
