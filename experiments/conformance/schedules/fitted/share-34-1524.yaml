apiVersion: volsim/v1
kind: Scenario
metadata: {name: share-34-1524}
spec:
  duration: 2m25s
  seed: 1524
  kubernetes: "1.34.3"
  kernel: modern
  storage: nfs
  set: {csi.provisioning: true}
  nodes: [{name: node-a}]
  timeline:
    - {at: 40s, do: drain, node: "${nodeOf:web-*}"}
    - {at: 40s, do: restart, process: kubelet, node: "${nodeOf:web-*}"}
    - {when: {what: StopContainers, outcome: ok, pod: web-*}, do: restart, process: kubelet, node: "${node}"}
    - {at: 58s, do: scale, object: deployment/web, replicas: 0}
    - {at: 1m20s, do: scale, object: deployment/web, replicas: 0}
    - {at: 2m4s, do: scale, object: deployment/web, replicas: 1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: web, image: web, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
