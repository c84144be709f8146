apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-32-2890}
spec:
  duration: 2m2s
  seed: 2890
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m3s, do: drain, node: "${nodeOf:writer}"}
    - {at: 1m7s, do: reboot, node: "${nodeOf:writer}", downFor: 1s}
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
