apiVersion: volsim/v1
kind: Scenario
metadata: {name: bidirectional-mounts-double}
spec:
  description: >-
    A container that keeps crashing mounts the host's /run as Bidirectional, and its image links /var/run to
    /run. That puts its token's mount inside the shared one, from where it spreads to the host and stays.
    Each start copies what is left and mounts on every copy, so n starts leave 2^n - 1 mounts, until the
    kernel's cap. The CPU that this costs is not modelled.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/106962
    - https://github.com/IBM/core-dump-handler/issues/119
    - https://github.com/IBM/core-dump-handler/issues/154
  duration: 25m
  expect:
    findings: [LeakedMount]
    pods: [{name: handler, restarts: 9}]
    records:
      - {what: MountsSpread, count: 10}
      - {what: MountsSpread, message: "left 256 more mounts on the host"}
      - {what: MountsSpread, message: "left 512 more mounts on the host, which now has 1025"}
  variants:
    - name: host-to-container
      description: Without Bidirectional nothing reaches the host.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata:
            name: handler
            annotations: {volsim/image-symlinks: /var/run=/run, volsim/run-time: 5s, volsim/exit-code: "1"}
          spec:
            nodeName: node-a
            containers:
              - {name: app, image: app, volumeMounts: [{name: run, mountPath: /run, mountPropagation: HostToContainer}]}
            volumes: [{name: run, hostPath: {path: /run}}]
      expect: &flat
        pods: [{name: handler, restarts: 9}]
        records: [{what: MountsSpread, count: 0}]
    - name: nothing-nested
      description: Nor does it when no other mount lies under that one.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata:
            name: handler
            annotations: {volsim/image-symlinks: /var/run=/run, volsim/run-time: 5s, volsim/exit-code: "1"}
          spec:
            nodeName: node-a
            automountServiceAccountToken: false
            containers:
              - {name: app, image: app, volumeMounts: [{name: run, mountPath: /run, mountPropagation: Bidirectional}]}
            volumes: [{name: run, hostPath: {path: /run}}]
      expect: *flat
---
apiVersion: v1
kind: Pod
metadata:
  name: handler
  annotations: {volsim/image-symlinks: /var/run=/run, volsim/run-time: 5s, volsim/exit-code: "1"}
spec:
  nodeName: node-a
  containers:
    - {name: app, image: app, volumeMounts: [{name: run, mountPath: /run, mountPropagation: Bidirectional}]}
  volumes: [{name: run, hostPath: {path: /run}}]
