apiVersion: volsim/v1
kind: Scenario
metadata: {name: restart-during-api-outage}
spec:
  description: >-
    A kubelet restarts and cannot read a running pod's claim. The volume stays out of the desired state,
    which counts as complete all the same, so the reconciler tears it down under the container. With a FUSE
    driver the container's mount stays broken while the pod shows Running.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/120150
    - https://github.com/kubernetes/kubernetes/pull/110682
    - https://github.com/kubernetes/kubernetes/pull/130335
    - https://github.com/kubernetes/kubernetes/issues/113979
  duration: 20m
  kubernetes: "1.28"
  storage: fuse
  timeline:
    - {at: 5m, do: fault, call: GetPersistentVolumeClaim, node: node-a, result: error, code: Unavailable, for: 1m}
    - &restart {at: 5m, do: restart, process: kubelet, node: node-a}
  expect:
    findings: [MountLostUnderContainer]
    pods: [{name: web, status: Running, restarts: 0}]
    records:
      - {what: NodeUnstageVolume, outcome: ok, first: 5m..5m5s}
      - {what: NodePublishVolume, outcome: ok, from: 5m, first: 6m..6m20s}
  variants:
    - name: wait-for-claims
      description: >-
        A proposed fix: nothing is unmounted until every volume has resolved.
      set: {populator.waitsForClaims: true}
      expect: &kept
        pods: [{name: web, status: Running}]
        records: [{what: UnmountVolume, count: 0}]
    - name: pod-replaced
      description: Only a new pod gets a working mount.
      addSteps:
        - {at: 10m, do: delete, object: pod/web}
        - at: 11m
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
        findings: [MountLostUnderContainer]
        pods: [{name: web-2, status: Running}]
    - name: claim-being-deleted
      description: Another way to miss the desired state is a claim that is being deleted.
      kubernetes: "1.32"
      timeline: &deleting [{at: 4m, do: delete, object: pvc/data}, *restart]
      expect:
        findings: [MountLostUnderContainer]
        records: [{what: Event, reason: FailedMount, message: "PVC is being deleted"}]
    - name: claim-being-deleted-fixed
      description: That one is fixed in 1.32.4.
      kubernetes: "1.32.4"
      timeline: *deleting
      expect: *kept
    - name: pod-still-stopping
      description: A third is a pod that is Terminating and still runs.
      kubernetes: "1.24"
      set: {container.stopTime: 25s}
      timeline: &stopping [{at: 4m55s, do: delete, object: pod/web}, *restart]
      expect:
        findings: [MountLostUnderContainer]
        records: [{what: ContainerExited, after: {what: NodeUnpublishVolume, outcome: ok}}]
    - name: pod-still-stopping-fixed
      description: That one is fixed in 1.27, and in patches such as 1.25.6.
      kubernetes: "1.25.6"
      set: {container.stopTime: 25s}
      timeline: *stopping
      expect:
        records: [{what: NodeUnpublishVolume, outcome: ok, after: {what: ContainerExited}}]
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
