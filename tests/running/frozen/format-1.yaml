# Format 1, as first released. Neither this file nor the trace beside it may ever be changed.
apiVersion: volsim/v1
kind: Scenario
metadata: {name: format-1}
spec:
  duration: 3m
  seed: 3
  kubernetes: "1.34"
  kernel: modern
  storage: ebs
  set: {backoff.cap: 10s}
  nodes: [{name: node-a, rootDir: /var/lib/kubelet, symlinks: {/var/lib/kubelet: /mnt/big/kubelet}}]
  timeline:
    - {at: 50s, do: apply, manifest: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: swordfish}}}
    - {at: 1m, do: delete, object: pod/web}
  expect:
    pods: [{name: web, status: Gone}]
  variants:
    - name: fault
      addSteps: [{when: {what: PodDeleted}, do: fault, call: NodeUnpublishVolume, result: error, times: 1}]
      expect:
        records: [{what: UnmountVolume, outcome: failed, count: 1}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  automountServiceAccountToken: false
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}, {name: login, mountPath: /login}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: login, secret: {secretName: login}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"stringData": {"password": "hunter2"}}'}
data: {password: aHVudGVyMg==}
