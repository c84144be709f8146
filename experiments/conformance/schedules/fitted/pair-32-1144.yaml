apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-32-1144}
spec:
  duration: 2m29s
  seed: 1144
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 51s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 1m, for: 15m}
    - {at: 51s, do: drain, node: "${nodeOf:reader}"}
    - {at: 2m2s, do: restart, process: kubelet, node: "${nodeOf:reader}"}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: restart, process: kubelet, node: "${node}"}
    - {at: 55s, do: delete, object: pod/reader}
    - at: 1m34s
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: reader}
        spec:
          nodeName: node-a
          containers: [{name: main, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
    - {at: 1m10s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 5s, times: 2, for: 2m15s}
    - {at: 1m10s, do: drain, node: "${nodeOf:reader}"}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, nth: 2, do: restart, process: kubelet, node: "${node}"}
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
