apiVersion: v1
kind: Pod
metadata: {name: solo, namespace: shop, uid: 11111111-2222-3333-4444-555555555555}
spec:
  containers:
    - name: app
      image: app
      volumeMounts:
        - {name: data, mountPath: /data, subPath: live}
        - {name: logs, mountPath: /logs}
        - {name: key, mountPath: /key}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: logs, persistentVolumeClaim: {claimName: logs}}
    - {name: key, secret: {secretName: key}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: logs, namespace: shop}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: Secret
metadata: {name: key, namespace: shop}
stringData: {key: hunter2}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web
          volumeMounts: [{name: share, mountPath: /share}, {name: scratch, mountPath: /scratch}]
      volumes:
        - {name: share, nfs: {server: files, path: /web}}
        - name: scratch
          ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce]}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: agent}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: once, image: once, volumeMounts: [{name: work, mountPath: /work}]}]
      volumes: [{name: work, emptyDir: {}}]
