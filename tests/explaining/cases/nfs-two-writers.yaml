apiVersion: volsim/v1
kind: Scenario
metadata: {name: nfs-two-writers}
spec:
  kubernetes: '1.9'
  seed: 181
  storage: instant
  duration: 45m
  timeline:
  - {at: 11s, do: delete, object: pod/podq0x-*}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: volq2x}
spec:
  accessModes: [ReadWriteOncePod]
  nfs: {server: nas, path: /handleq1x}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: claimq0x}
spec: {}
---
apiVersion: batch/v1
kind: Job
metadata: {name: podq0x}
spec:
  template:
    metadata:
      annotations: {volsim/run-time: 5m}
    spec:
      containers:
      - {name: c0, image: app}
      volumes:
      - name: v2
        persistentVolumeClaim: {claimName: claimq0x}
      restartPolicy: Never
