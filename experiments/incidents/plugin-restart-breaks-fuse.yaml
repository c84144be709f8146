apiVersion: volsim/v1
kind: Scenario
metadata: {name: plugin-restart-breaks-fuse}
spec:
  description: >-
    A volume is served by a FUSE process inside the node plugin, which restarts. The mounts stay in the
    table and the kubelet believes in them, so the running pod loses its volume without a sign, and a new
    pod on that node cannot start.
  sources:
    - https://github.com/ceph/ceph-csi/issues/703
    - https://github.com/ceph/ceph-csi/issues/4271
    - https://github.com/ceph/ceph-csi/pull/2634
  duration: 20m
  kubernetes: "1.21"
  storage: fuse
  set: {csi.provisioning: true}
  timeline:
    - &restart {at: 5m, do: restart, process: csi-node, node: node-a, downFor: 10s}
    - &second
      at: 6m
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
    findings: [MountLostUnderContainer, StuckStarting]
    pods: [{name: web, status: Running, restarts: 0}, {name: web-2, running: never}]
    records: [{outcome: failed, pod: web-2, message: "transport endpoint is not connected"}]
  variants:
    - name: driver-remakes-mounts
      description: >-
        The driver replaces a broken staging mount. The pod that was running still needs a restart.
      set: {storage.remakesBrokenMounts: true}
      expect:
        findings: [MountLostUnderContainer]
        pods: [{name: web-2, running: 6m..6m10s}]
    - name: drained-first
      description: No pod uses the volume during the restart.
      timeline: [{at: 4m, do: delete, object: pod/web}, *restart, *second]
      expect:
        pods: [{name: web-2, running: 6m..6m10s}]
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
spec: {accessModes: [ReadWriteMany]}
