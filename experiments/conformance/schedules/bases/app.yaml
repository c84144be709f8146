apiVersion: volsim/v1
kind: Scenario
metadata: {name: app}
spec:
  description: A Deployment that is recreated, with a disk, a Secret and subPaths, on two nodes.
  duration: 2m
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      containers:
        - name: web
          image: web
          volumeMounts:
            - {name: data, mountPath: /data, subPath: web}
            - {name: config, mountPath: /etc/web.conf, subPath: web.conf}
            - {name: certs, mountPath: /certs}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: config, configMap: {name: config}}
        - {name: certs, secret: {secretName: certs}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {web.conf: a}}
---
{apiVersion: v1, kind: Secret, metadata: {name: certs}, stringData: {key: a}}
