apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-29-1918}
spec:
  duration: 1m47s
  seed: 1918
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m11s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 2m30s, for: 30s}
    - {at: 1m11s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m18s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: started, volume: data}, do: partition, node: "${node}", for: 9m}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: delete, object: pod/web-*, force: true}
    - {at: 1m15s, do: restart, process: csi-node, node: "${nodeOf:web-*}", downFor: 5s}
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
