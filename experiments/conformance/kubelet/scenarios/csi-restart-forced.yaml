apiVersion: volsim/v1
kind: Scenario
metadata: {name: csi-restart-forced}
spec:
  description: The pod is force-deleted while the kubelet is down.
  duration: 80s
  kubernetes: "1.34.3"
  storage: ../mock-driver.yaml
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-restart-4}]
  timeline:
    - {when: {what: PodRunning, pod: app}, after: 5s, do: restart, process: kubelet, downFor: 15s}
    - {when: {what: PodRunning, pod: app}, after: 5s, do: delete, object: pod/app, force: true}
    # The recording ends here.
    - {when: {what: DetachVolume, outcome: ok}, after: 2s, do: cordon, node: node-restart-4}
  expect:
    findings: [MountLostUnderContainer]
    pods: [{name: "*", status: Gone}]
  variants:
    - name: "1.17.5"
      kubernetes: "1.17.5"
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  nodeName: node-restart-4
  automountServiceAccountToken: false
  containers:
    - name: main
      image: busybox
      volumeMounts:
        - {name: data, mountPath: /mnt/data}
        - {name: certs, mountPath: /mnt/certs}
        - {name: config, mountPath: /mnt/config}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: certs, secret: {secretName: certs}}
    - {name: config, configMap: {name: config}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {key: v1}
---
apiVersion: v1
kind: Secret
metadata: {name: certs}
stringData: {key: x}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {accessModes: [ReadWriteOnce], csi: {driver: mock.csi.example, volumeHandle: disk}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], volumeName: disk}
