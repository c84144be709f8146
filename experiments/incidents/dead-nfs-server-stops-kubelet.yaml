apiVersion: volsim/v1
kind: Scenario
metadata: {name: dead-nfs-server-stops-kubelet}
spec:
  description: >-
    An NFS server dies, the kubelet restarts, and the pod is deleted by force. The orphan sweep stats the
    mount to see whether it still is one. That call hangs inside the loop that handles all pod changes, so
    no other pod on the node starts or stops, while the node stays Ready. Some reports have this without a
    restart. That does not follow from the code that the model mirrors: the sweep touches the disk only if
    the kubelet has no record of the mount.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/101622
    - https://github.com/kubernetes/kubernetes/issues/100178
    - https://github.com/kubernetes/kubernetes/issues/90593
    - https://github.com/kubernetes/kubernetes/issues/27463
  duration: 30m
  kubernetes: "1.20"
  storage: nfs
  timeline:
    - &hang {at: 2m, do: volumeHealth, volume: data, health: hung}
    - {at: 3m, do: restart, process: kubelet, node: node-a}
    - &force {at: 5m, do: delete, object: pod/web, force: true}
    - &other
      at: 6m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: unrelated}
        spec:
          nodeName: node-a
          containers: [{name: app, image: app}]
  expect:
    findings: [StuckStarting]
    pods: [{name: unrelated, status: Pending}]
    records: [{what: Blocked, from: 5m, message: "kubernetes.io~nfs/data"}, {what: NodeNotReady, count: 0}]
  variants:
    - name: server-returns
      description: Everything recovers with the server, though this release forgets the mount.
      addSteps: [{at: 15m, do: volumeHealth, volume: data, health: healthy}]
      expect:
        pods: [{name: unrelated, running: 15m..15m5s}]
    - name: unmounted-by-hand
      description: So it does after a lazy unmount.
      addSteps:
        - {at: 15m, do: host, node: node-a, ops: [{op: umount, lazy: true, path: "${podDir:web}/volumes/kubernetes.io~nfs/data"}]}
      expect:
        pods: [{name: unrelated, running: 15m..15m5s}]
    - name: no-restart
      description: A kubelet that knows of the mount does not touch it there.
      timeline: [*hang, *force, *other]
      expect: &starts
        pods: [{name: unrelated, running: 6m..6m5s}]
    - name: new-reconstruction
      description: Nor does one that rebuilt it as uncertain.
      kubernetes: "1.30"
      expect: *starts
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteMany], volumeName: data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
  nfs: {server: filer, path: /export}
