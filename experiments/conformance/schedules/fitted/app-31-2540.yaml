apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-31-2540}
spec:
  duration: 2m3s
  seed: 2540
  kubernetes: "1.31.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 26s, do: fault, call: NodeUnstageVolume, result: error, times: 3, for: 2m30s}
    - {at: 26s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m34s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountDevice, outcome: started, volume: data}, nth: 2, do: fault, call: WatchVolumeAttachments, watcher: control-plane, result: slow, delay: 15s, for: 45s}
    - {at: 1m4s, do: fault, call: GetNode, result: timeout, for: 3m}
    - {at: 26s, do: delete, object: pod/web-*}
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
