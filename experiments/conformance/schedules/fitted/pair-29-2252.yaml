apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-29-2252}
spec:
  duration: 2m6s
  seed: 2252
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {when: {what: AttachVolume, outcome: ok, volume: data}, do: restart, process: kubelet, node: "${node}"}
    - {at: 3s, do: reboot, node: node-a, downFor: 2s}
    - {at: 1m17s, do: drain, node: "${nodeOf:reader}"}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: restart, process: kubelet, node: "${node}", downFor: 5s}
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
