apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-32-2937}
spec:
  duration: 2m17s
  seed: 2937
  kubernetes: "1.32.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 1m18s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m55s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountDevice, outcome: started, volume: data}, do: delete, object: pod/web-*}
    - {at: 1m18s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m18s, do: delete, object: pod/web-*}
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
