apiVersion: volsim/v1
kind: Scenario
metadata: {name: sample}
spec:
  description: A little of everything.
  duration: 20m
  kubernetes: 1.20
  set: {backoff.cap: 1m}
  storageClasses: {shared: nfs}
  nodes:
    - name: node-a
      symlinks: {/var/lib/kubelet: /mnt/big/kubelet}
      kernel: rhel7
    - {name: worker, count: 3, labels: {pool: fast}, kubernetes: 1.18.7}
  timeline:
    - {at: 2m, do: delete, object: pod/web}
    - at: 1m..3m
      every: 30s
      repeat: 4
      chance: 0.3
      oneOf:
        - {do: reboot, node: worker-*}
        - {do: fault, call: NodeStageVolume, volume: data-db-0, result: error, code: Aborted, times: 2}
    - {at: 90s, do: host, node: node-a, ops: [{op: umount, path: "${podDir:web}/volumes", lazy: true}]}
    - at: 100s
      do: apply
      manifest: {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: swordfish}}
  variants:
    - name: restart
      kubernetes: "1.34"
      strategies: [backoff-cap-10s]
      addSteps:
        - {when: {what: UnmountVolume, outcome: ok, volume: data}, do: restart, process: kubelet, node: "${node}"}
      expect:
        findings: [DetachedWhileMounted, LeakedMount]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers:
    - name: app
      image: app
      volumeMounts:
        - {name: data, mountPath: /data}
        - {name: login, mountPath: /etc/login, subPath: password}
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: data}}
    - {name: login, secret: {secretName: login, defaultMode: 0400}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {password: aHVudGVyMg==}
stringData: {again: hunter2}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  template:
    spec:
      nodeSelector: {pool: fast}
      containers: [{name: db, image: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteMany], storageClassName: shared}
