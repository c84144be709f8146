apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-32-1714}
spec:
  duration: 2m15s
  seed: 1714
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 30s, do: fault, call: NodeUnpublishVolume, result: error, takesEffect: true, for: 11m}
    - {at: 30s, do: delete, object: pod/writer}
    - at: 1m41s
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
    - {at: 30s, do: drain, node: "${nodeOf:writer}"}
    - {when: {what: UnmountVolume, outcome: started, volume: log}, do: fault, call: NodeUnpublishVolume, result: error, for: 1m15s}
    - {at: 1m20s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, for: 40s}
    - {at: 1m20s, do: drain, node: "${nodeOf:reader}"}
    - {at: 1m40s, do: fault, call: NodeUnpublishVolume, result: error, code: Unavailable, for: 40s}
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
