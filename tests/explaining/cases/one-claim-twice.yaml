apiVersion: volsim/v1
kind: Scenario
metadata: {name: one-claim-twice}
spec: {kubernetes: '1.36', seed: 51, duration: 30m}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claimq0x}
spec: {}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: podq0x}
spec:
  template:
    metadata: {}
    spec:
      containers:
      - name: c0
        image: app
        volumeMounts:
        - {name: v0, mountPath: /m/v0}
      volumes:
      - name: v0
        persistentVolumeClaim: {claimName: claimq0x}
      - name: v1
        persistentVolumeClaim: {claimName: claimq0x}
  replicas: 3
