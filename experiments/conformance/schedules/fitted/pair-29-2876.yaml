apiVersion: volsim/v1
kind: Scenario
metadata: {name: pair-29-2876}
spec:
  duration: 1m32s
  seed: 2876
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 36s, do: delete, object: pod/writer}
    - at: 57s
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
    - {at: 37s, do: delete, object: pod/writer}
    - at: 1m1s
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
    - {at: 40s, do: crashContainer, object: pod/writer}
    - {when: {what: DetachVolume, outcome: ok, volume: log}, do: restart, process: kubelet, node: "${node}"}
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
