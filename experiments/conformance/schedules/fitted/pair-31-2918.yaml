apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-31-2918}
spec:
  duration: 2m28s
  seed: 2918
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 57s, do: delete, object: pod/reader, force: true}
    - at: 2m8s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, do: restart, process: kubelet, node: "${node}", downFor: 1m15s}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 2, do: fault, call: NodePublishVolume, result: timeout, takesEffect: true, for: 2m45s}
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
