apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-34-2702}
spec:
  duration: 2m26s
  seed: 2702
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m8s, do: fault, call: NodeUnpublishVolume, result: error, code: Unavailable, for: 40s}
    - {at: 1m8s, do: delete, object: pod/writer}
    - at: 1m28s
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
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, times: 1, for: 35s}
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
