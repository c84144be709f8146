apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-24-1293}
spec:
  duration: 1m28s
  seed: 1293
  kubernetes: "1.24.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 46s, do: fault, call: NodeUnpublishVolume, result: error, takesEffect: true, for: 12s}
    - {at: 46s, do: scale, object: deployment/web, replicas: 0}
    - {at: 47s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: UnmountVolume, outcome: ok, pod: web-*}, do: delete, object: pod/web-*}
    - {at: 59s, do: fault, call: NodeUnstageVolume, result: error, code: Unavailable, takesEffect: true, times: 2, for: 2m45s}
    - {at: 59s, do: delete, object: pod/web-*}
    - {when: {what: UnmountDevice, outcome: ok, volume: data}, do: reboot, node: "${node}", downFor: 1m30s}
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
