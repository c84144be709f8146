apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-34-1332}
spec:
  duration: 2m
  seed: 1332
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 40s, do: delete, object: pod/writer}
    - at: 1m22s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: writer, annotations: {volsim/stop-time: 10s}}
        spec:
          nodeName: node-a
          containers:
            - name: main
              image: app
              volumeMounts: [{name: data, mountPath: /data}, {name: log, mountPath: /log}]
          volumes:
            - {name: data, persistentVolumeClaim: {claimName: data}}
            - {name: log, persistentVolumeClaim: {claimName: log}}
    - {at: 1m4s, do: fault, call: WatchPods, watcher: control-plane, result: slow, delay: 3m30s, for: 1m}
    - {at: 49s, do: fault, call: WatchNodes, watcher: control-plane, result: slow, delay: 30s, for: 3m}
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
