apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-32-1938}
spec:
  duration: 1m42s
  seed: 1938
  kubernetes: "1.32.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 36s, do: fault, call: NodeUnpublishVolume, result: error, times: 1, for: 55s}
    - {at: 36s, do: drain, node: "${nodeOf:web-*}"}
    - {when: {what: UnmountVolume, outcome: started, pod: web-*}, after: 2.5s, do: fault, call: WatchVolumeAttachments, watcher: control-plane, result: slow, delay: 15s, for: 10s}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, do: fault, call: NodeUnpublishVolume, result: error, code: Unavailable, times: 1, for: 50s}
    - {when: {what: UnmountVolume, outcome: failed, volume: data}, after: 5s, do: fault, call: WatchNodes, watcher: kubelet, result: slow, delay: 6m, for: 40s}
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
