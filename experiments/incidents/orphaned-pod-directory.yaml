apiVersion: volsim/v1
kind: Scenario
metadata: {name: orphaned-pod-directory}
spec:
  description: >-
    A node comes back after its pod is gone. Reconstruction rejects the CSI volume because nothing is
    mounted, its one attempt at a teardown fails because the driver has not registered, and the orphan sweep
    stops at vol_data.json every two seconds. One report has this on 1.27.3 for a volume without an attach.
    That does not follow from the code that the model mirrors, and does not come out.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/105536
    - https://github.com/kubernetes/kubernetes/pull/116134
    - https://github.com/kubernetes/kubernetes/issues/119919
    - https://github.com/longhorn/longhorn/issues/3207
  duration: 20m
  kubernetes: "1.23"
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 2m, do: powerOff, node: node-a}
    - {at: 9m, do: delete, object: pod/web, force: true}
    - {at: 10m, do: powerOn, node: node-a}
  expect:
    findings: [OrphanedDirectory]
    pods: [{name: web, deleted: 7m30s..8m}]
    records:
      - {what: UnmountVolume, volume: data, outcome: failed, message: "not found in the list of registered CSI drivers", count: 1}
      - what: OrphanedPod
        message: "found, but error not a directory occurred when trying to remove the volumes dir"
        from: 15m
        until: 16m
        count: 30..31
  variants:
    - name: upstream-fix
      description: A volume is rebuilt although nothing is mounted, so its teardown is retried.
      set: {reconstruction.mountTest: none}
      expect:
        records: [{what: PodDirectoryRemoved, pod: web, first: 10m..11m}]
    - name: file-removed
      description: An operator removes the file.
      addSteps:
        - at: 12m
          do: host
          node: node-a
          ops: [{op: unlink, path: "${podDir:web}/volumes/kubernetes.io~csi/data/vol_data.json"}]
      expect:
        records: [{what: PodDirectoryRemoved, pod: web, first: 12m..12m2s}]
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
