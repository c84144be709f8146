apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-34-2076}
spec:
  duration: 1m45s
  seed: 2076
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 43s, do: delete, object: pod/writer, force: true}
    - at: 46s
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
    - {when: {what: MountVolume, outcome: started, volume: log}, nth: 2, do: reboot, node: "${node}", downFor: 2s}
    - {at: 47s, do: fault, call: UpdatePodStatus, result: timeout, takesEffect: true, for: 12s}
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
