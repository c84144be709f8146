apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-25-1092}
spec:
  duration: 2m7s
  seed: 1092
  kubernetes: "1.25.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m13s, do: fault, call: NodePublishVolume, result: error, takesEffect: true, times: 2, for: 6m4s}
    - {at: 1m13s, do: delete, object: pod/web-*}
    - {when: {what: MountVolume, outcome: failed, volume: data}, after: 500ms, do: fault, call: UpdatePodStatus, result: error, for: 7m4s}
    - {when: {what: MountVolume, outcome: ok, volume: data}, nth: 2, do: restart, process: kubelet, node: "${node}", downFor: 1s}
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
