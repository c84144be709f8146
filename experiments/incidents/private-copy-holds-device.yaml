apiVersion: volsim/v1
kind: Scenario
metadata: {name: private-copy-holds-device}
spec:
  description: >-
    A monitoring pod starts with a private copy of the kubelet's directory, and so of a disk's mounts. The
    host's unmount does not reach the copy, the device cannot be released, and the workload cannot start on
    another node.
  sources:
    - https://github.com/joe-elliott/cert-exporter/issues/88
    - https://github.com/kubernetes/kubernetes/issues/48866
    - https://github.com/kubernetes/kubernetes/pull/107789
  duration: 30m
  kubernetes: "1.20"
  storage: rbd
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - at: 1m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: exporter}
        spec:
          nodeName: node-a
          containers:
            - {name: app, image: app, volumeMounts: [{name: kubelet, mountPath: /host/kubelet}]}
          volumes: [{name: kubelet, hostPath: {path: /var/lib/kubelet}}]
    - &delete {at: 5m, do: delete, object: pod/web}
    - &move
      at: 5m
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: web-2}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  expect:
    findings: [StuckStarting, RetryLoop, DetachedWhileMounted]
    pods: [{name: web, status: Gone}, {name: web-2, status: ContainerCreating}]
    records:
      - {what: UnmountDevice, outcome: failed, message: "device or resource busy", retryAfter: 2m2s}
      - {what: MountVolume, node: node-b, outcome: failed, message: "is still being used"}
  variants:
    - name: host-to-container
      description: With slave propagation the copy follows the host's unmount.
      timeline:
        - at: 1m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: exporter}
            spec:
              nodeName: node-a
              containers:
                - {name: app, image: app, volumeMounts: [{name: kubelet, mountPath: /host/kubelet, mountPropagation: HostToContainer}]}
              volumes: [{name: kubelet, hostPath: {path: /var/lib/kubelet}}]
        - *delete
        - *move
      expect:
        pods: [{name: web-2, running: 5m..5m45s}]
    - name: holder-restarted
      description: A restarted container copies only what is still mounted.
      addSteps: [{at: 7m, do: crashContainer, object: pod/exporter}]
      expect:
        pods: [{name: web-2, running: 7m..10m}]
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
spec: {accessModes: [ReadWriteOnce], volumeName: data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  rbd: {monitors: [ceph], image: data}
