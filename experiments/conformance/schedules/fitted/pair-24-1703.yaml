apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-24-1703}
spec:
  duration: 1m54s
  seed: 1703
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m, do: fault, call: ControllerUnpublishVolume, result: timeout, takesEffect: true, for: 25s}
    - {at: 1m, do: drain, node: "${nodeOf:reader}"}
    - {at: 1m6s, do: restart, process: controller}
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
