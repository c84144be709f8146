apiVersion: volsim/v1
kind: Scenario
metadata: {name: verification-starves-attach}
spec:
  description: >-
    The controller checks its attachments every minute, through the client that it needs for real work. In
    this release a node with n volumes costs n times n reads, so with 200 volumes the rounds outlast their
    period and pile up. A new pod waits minutes for its VolumeAttachment to be created.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/84169
    - https://github.com/kubernetes/kubernetes/pull/91307
    - https://github.com/longhorn/longhorn/issues/1463
    - https://github.com/kubernetes/kubernetes/issues/31858
    - https://github.com/kubernetes/kubernetes/pull/41363
  duration: 45m
  kubernetes: "1.17.5"
  set: {csi.provisioning: true}
  nodes: [{name: node, count: 20}]
  timeline:
    - at: 30m
      do: apply
      manifest:
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: late}
        spec:
          replicas: 1
          template:
            spec:
              containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
  expect:
    records:
      - {what: AttachmentCreated, volume: data-late-0, after: {what: AttachVolume, volume: data-late-0}, within: 2m..}
  variants:
    - name: upstream-fix
      description: From 1.19, 1.18.5 and 1.17.8 the check reads a cache.
      kubernetes: "1.17.8"
      expect: &prompt
        pods: [{name: late-0, running: 30m..30m30s}]
    - name: check-off
      description: The check can be switched off.
      set: {controller.verifyPeriod: "off"}
      expect: *prompt
    - name: cloud-throttled
      description: >-
        The older form. In-tree, the check asked the cloud about each volume every five seconds, and 30
        volumes could use up an account's budget. The budget here is assumed.
      kubernetes: "1.5"
      seed: 8   # one on which the attach falls just after a round
      set: {csi.provisioning: false, controller.verifyPeriod: 5s, storage.qps: 1, storage.burst: 30}
      manifests:
        - apiVersion: apps/v1
          kind: StatefulSet
          metadata: {name: db}
          spec:
            replicas: 30
            podManagementPolicy: Parallel
            template:
              spec:
                containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
            volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
      expect:
        records: [{what: AttachVolume, volume: data-late-0, outcome: failed, message: RequestLimitExceeded, sometimes: true}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 200
  podManagementPolicy: Parallel
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}]
