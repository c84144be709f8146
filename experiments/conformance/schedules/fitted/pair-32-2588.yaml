apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-32-2588}
spec:
  duration: 1m39s
  seed: 2588
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 36s, do: delete, object: pod/writer, force: true}
    - at: 55s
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
    - {when: {what: DetachVolume, outcome: started, volume: log}, do: reboot, node: "${node}", downFor: 10s}
    - {at: 54s, do: fault, call: PatchNodeStatus, result: error, takesEffect: true, times: 1, for: 14m20s}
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
