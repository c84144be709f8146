apiVersion: volsim/v1
kind: Scenario
metadata: {name: shared-volume}
spec:
  nodes:
  - {name: node, count: 1}
  storage: nfs
  timeline:
  - {at: 10m, do: delete, object: deployment/web}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 220SCALE
  template:
    spec:
      containers:
      - name: a
        image: a
        volumeMounts:
        - {name: d, mountPath: /m/d}
      volumes:
      - name: d
        persistentVolumeClaim: {claimName: d}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: d}
spec:
  accessModes: [ReadWriteMany]
