apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-before-unstage}
spec:
  description: >-
    The kubelet restarts after it has unpublished a volume and before it has unstaged it. Reconstruction
    looks only in pod directories, so the new kubelet drops the volume from volumesInUse, and the controller
    detaches a mounted disk.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/121937
    - https://github.com/kubernetes/kubernetes/issues/85476
    - https://github.com/kubernetes/kubernetes/pull/138454
  duration: 20m
  kubernetes: "1.28"
  timeline:
    - {at: 2m, do: delete, object: pod/web}
    - {when: {what: UnmountVolume, outcome: ok, volume: data}, do: restart, process: kubelet, node: node-a}
  expect:
    findings: [DetachedWhileMounted, LeakedMount]
    pods: [{name: web, status: Gone}]
    records:
      - {what: NodeUnstageVolume, count: 0}
      - {what: DetachVolume, outcome: ok, forced: false, count: 1}
  variants:
    - name: pod-returns
      description: A later pod on that node is given the leftover mount, whose device is gone.
      addSteps:
        - at: 5m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: web-2}
            spec:
              nodeName: node-a
              containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
              volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      expect:
        findings: [DetachedWhileMounted, WrongBackingStore]
        pods: [{name: web-2, status: Running}]
    - name: scan-staging
      description: The proposed fix also scans the staging directories.
      strategies: [scan-staging]
      expect:
        records: [{what: NodeUnstageVolume, outcome: ok, count: 1}, {what: DiskDetached, after: {what: UnmountDevice, outcome: ok}}]
    - name: reboot
      description: The usual cure for the leftover mount. The detach has happened all the same.
      addSteps: [{at: 5m, do: reboot, node: node-a}]
      expect: {findings: [DetachedWhileMounted]}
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
spec: {accessModes: [ReadWriteOnce]}
