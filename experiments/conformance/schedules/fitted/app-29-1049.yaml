apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-29-1049}
spec:
  duration: 1m48s
  seed: 1049
  kubernetes: "1.29.4"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 35s, do: fault, call: NodeUnpublishVolume, result: slow, delay: 20s, for: 12m4s}
    - {at: 35s, do: scale, object: deployment/web, replicas: 0}
    - {at: 37s, do: scale, object: deployment/web, replicas: 1}
    - {when: {what: StopContainers, outcome: ok, pod: web-*}, do: drain, node: "${node}"}
    - {at: 35s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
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
