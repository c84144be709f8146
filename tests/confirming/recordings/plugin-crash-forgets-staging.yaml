apiVersion: volsim/v1
kind: Scenario
metadata: {name: plugin-crash-forgets-staging}
spec:
  description: "The node plugin crashes during a NodeStageVolume that has mounted, and stays registered. The retry fails in NodeGetCapabilities, which counts as final, so the disk is detached while staged."
  duration: 70s
  kubernetes: "1.34.3"
  storage: {description: The kubelet lab's mock CSI driver., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.holdsWhileStopping: false, storage.detachCutsAccess: false, storage.locks: false, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  set: {pod.cgroups: false, nodeLifecycle.enabled: false}
  nodes: [{name: node-a}]
  timeline:
    - {at: 0ms, do: fault, call: NodeStageVolume, result: timeout, takesEffect: true}
    - {at: 500ms, do: apply, manifest: {apiVersion: v1, kind: Pod, metadata: {name: p1}, spec: {nodeName: node-a, automountServiceAccountToken: false, containers: [{name: main, image: busybox, volumeMounts: [{name: d1, mountPath: /mnt/m0}]}], volumes: [{name: d1, persistentVolumeClaim: {claimName: d1}}]}}}
    - {at: 15200ms, do: stop, crash: true, process: csi-node, node: node-a}
    - {at: 20000ms, do: delete, object: pod/p1}
    - {at: 35000ms, do: start, process: csi-node, node: node-a}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v0}}
---
{apiVersion: v1, kind: Secret, metadata: {name: certs}, stringData: {key: x}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: d1}, spec: {accessModes: [ReadWriteOnce], csi: {driver: mock.csi.example, volumeHandle: d1}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d1}, spec: {accessModes: [ReadWriteOnce], volumeName: d1}}
