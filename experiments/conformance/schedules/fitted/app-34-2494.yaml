apiVersion: volsim/v1
kind: Scenario
metadata: {name: app-34-2494}
spec:
  duration: 2m27s
  seed: 2494
  kubernetes: "1.34.3"
  kernel: modern
  storage: ebs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 1m23s, do: fault, call: ControllerUnpublishVolume, result: timeout, takesEffect: true, times: 1, for: 14m4s}
    - {at: 1m23s, do: rolloutRestart, object: deployment/web}
    - {when: {what: DetachVolume, outcome: failed, volume: data}, nth: 2, do: restart, process: attacher, downFor: 3s}
    - {at: 1m27s, do: reboot, node: "${nodeOf:web-*}", downFor: 15m}
    - {at: 1m23s, do: fault, call: ControllerUnpublishVolume, result: timeout, takesEffect: true, for: 10s}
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
