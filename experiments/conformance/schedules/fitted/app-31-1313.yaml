apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-31-1313}
spec:
  duration: 2m29s
  seed: 1313
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m8s, do: fault, call: NodeUnstageVolume, result: error, code: Unavailable, for: 14m}
    - {at: 1m8s, do: delete, object: pod/web-*, force: true}
    - {at: 1m30s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {at: 1m37s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {at: 1m22s, do: fault, call: NodeUnstageVolume, result: slow, delay: 20s, for: 2m15s}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {web.conf: "1"}
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {key: "1"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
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
