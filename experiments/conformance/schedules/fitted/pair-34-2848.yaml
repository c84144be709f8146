apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-34-2848}
spec:
  duration: 1m16s
  seed: 2848
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 49s, do: delete, object: pod/reader}
    - at: 52s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {at: 52s, do: delete, object: pod/reader}
    - at: 54s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {at: 53s, do: delete, object: pod/reader, force: true}
    - at: 54s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, after: 100ms, do: delete, object: pod/reader, force: true}
    - when: {what: MountVolume, outcome: started, volume: data}
      nth: 2
      after: 3.1s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: log}
spec:
  accessModes: [ReadWriteOnce]
---
apiVersion: v1
kind: Pod
metadata: {name: reader}
spec:
  nodeName: node-a
  containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Pod
metadata: {name: writer, annotations: {volsim/stop-time: 10s}}
spec:
  nodeName: node-a
  containers:
    - {name: main, image: app, volumeMounts: [{name: data, mountPath: /data}, {name: log, mountPath: /log}]}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: log, persistentVolumeClaim: {claimName: log}}
