apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-24-1931}
spec:
  duration: 2m4s
  seed: 1931
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m15s, do: fault, call: NodeUnpublishVolume, result: error, times: 1, for: 8m}
    - {at: 1m15s, do: delete, object: pod/web-*}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: fault, call: UpdateNodeStatus, result: error, code: Unavailable, takesEffect: true, for: 10m}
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
