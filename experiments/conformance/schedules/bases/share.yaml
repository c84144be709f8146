apiVersion: volsim/v1
kind: Scenario
metadata: {name: share}
spec:
  description: A Deployment that rolls, with a share that needs no attach, on one node.
  duration: 2m
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteMany]}}
