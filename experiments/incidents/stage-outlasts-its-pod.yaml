apiVersion: volsim/v1
kind: Scenario
metadata: {name: stage-outlasts-its-pod}
spec:
  description: >-
    A stage call outlasts its deadline, and the pod is deleted. The kubelet takes the timeout to mean that
    nothing was mounted and forgets the volume. Then the driver finishes.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/82190
    - https://github.com/kubernetes/kubernetes/pull/82492
    - https://github.com/kubernetes-sigs/blob-csi-driver/issues/1989
  duration: 20m
  kubernetes: "1.17"
  storage: nfs
  set: {csi.provisioning: true, storage.locks: true}
  nodes: [{name: node-a}, {name: node-b}]
  timeline:
    - {at: 0s, do: fault, call: NodeStageVolume, node: node-a, result: slow, delay: 551s, times: 1}
    - {when: {what: NodeStageVolume, outcome: timeout}, after: 10s, do: delete, object: pod/web}
  expect:
    findings: [LeakedMount]
    pods: [{name: web, status: Gone, running: never}]
    records:
      - {what: MountVolume, outcome: failed, message: DeadlineExceeded, first: 2m..2m1s}
      - {what: NodeStageVolume, outcome: failed, message: [Aborted, "already in progress"]}
      - {what: CallTookEffect, first: 551s..552s}
      - {what: NodeUnstageVolume, count: 0}
  variants:
    - name: second-node
      description: A single-node volume ends up staged on two nodes.
      addSteps:
        - at: 5m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: web-2}
            spec:
              nodeName: node-b
              containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
              volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      expect: {findings: [LeakedMount, TwoWriters]}
    - name: upstream-fix
      description: From 1.18 the mount is uncertain, so it is undone once the driver lets go.
      set: {mount.uncertain: true}
      expect:
        records: [{what: NodeUnstageVolume, outcome: ok, after: {what: CallTookEffect}, within: 2m3s}]
    - name: plugin-restarted
      description: A restart of the node plugin ends the work before it mounts anything.
      addSteps: [{at: 5m, do: restart, process: csi-node, node: node-a}]
      expect:
        records: [{what: CallTookEffect, count: 0}]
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
