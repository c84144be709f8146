apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-25-2949}
spec:
  duration: 1m34s
  seed: 2949
  kubernetes: "1.25.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 28s, do: fault, call: NodePublishVolume, result: error, code: Unavailable, takesEffect: true, for: 40s}
    - {at: 28s, do: scale, object: deployment/web, replicas: 0}
    - {at: 41s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 3, do: delete, object: pod/web-*}
    - {at: 41s, do: scale, object: deployment/web, replicas: 0}
    - {at: 53s, do: scale, object: deployment/web, replicas: 1}
    - {at: 50s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m1s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, do: restart, process: kubelet, node: "${node}"}
    - {at: 1m9s, do: rolloutRestart, object: deployment/web}
    - {when: {what: MountVolume, outcome: started, volume: data}, nth: 4, do: delete, object: pod/web-*}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
