apiVersion: volsim/v1
kind: Scenario
metadata: {name: nested-configmap}
spec:
  description: >-
    One configMap is mounted inside another's mount path. The runtime makes the inner mount point in the
    outer volume's directory, the old atomic writer takes it for a stale file, and every remount fails to
    remove it. The pod runs all the while.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/44214
    - https://github.com/kubernetes/kubernetes/pull/57422
  duration: 30m
  kubernetes: "1.4.1"
  kernel: rhel7
  nodes: [{name: node-a, rootDir: /var/lib/origin/openshift.local.volumes}]
  expect:
    findings: [RetryLoop]
    pods: [{name: bridge, status: Running, running: ..5s, restarts: 0}]
    records:
      - what: MountVolume
        outcome: failed
        volume: common-config
        retryAfter: 2m0s
        message: ["MountVolume.SetUp failed", "kubernetes.io~configmap/common-config/component: device or resource busy"]
        first: 2m8s..2m15s
        count: 14
      - {what: MountVolume, outcome: failed, volume: component-config, count: 0}
      - {what: UnmountVolume, count: 0}
  variants:
    - name: modern-kernel
      description: Worse. The removal succeeds, so there is no error and the inner volume vanishes from the container.
      kernel: modern
      expect:
        findings: [MountLostUnderContainer]
        pods: [{name: bridge, status: Running}]
        records: [{outcome: failed, count: 0}]
    - name: not-nested
      description: The mount paths lie side by side.
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata: {name: bridge}
          spec:
            nodeName: node-a
            containers:
              - name: hekad
                image: hekad
                volumeMounts:
                  - {name: component-config, mountPath: /etc/hekad-component}
                  - {name: common-config, mountPath: /etc/hekad}
            volumes:
              - {name: common-config, configMap: {name: common-config}}
              - {name: component-config, configMap: {name: component-config}}
      expect: &clean
        pods: [{name: bridge, status: Running}]
        records: [{outcome: failed, count: 0}]
    - name: projected
      description: One projected volume holds both, which needs 1.6.
      kubernetes: "1.6"
      manifests:
        - apiVersion: v1
          kind: Pod
          metadata: {name: bridge}
          spec:
            nodeName: node-a
            containers: [{name: hekad, image: hekad, volumeMounts: [{name: config, mountPath: /etc/hekad}]}]
            volumes:
              - name: config
                projected:
                  sources:
                    - configMap: {name: common-config}
                    - configMap: {name: component-config, items: [{key: inputs.toml, path: component/inputs.toml}]}
      expect: *clean
    - name: upstream-fix
      description: The writer prunes only its own data, as from 1.10.0, 1.9.4, 1.8.9 and 1.7.14.
      set: {atomicWriter.prunesForeign: false}
      expect: *clean
    - name: upstream-fix-modern-kernel
      description: The same fix, as released, on the other kernel.
      kubernetes: "1.9.4"
      kernel: modern
      expect: *clean
    - name: deleted
      description: Once the container has stopped nothing is mounted there, and the pod goes as any other.
      addSteps: [{at: 10m, do: delete, object: pod/bridge}]
      expect:
        pods: [{name: bridge, status: Gone, gone: 10m..10m15s}]
        records: [{what: UnmountVolume, outcome: ok, volume: common-config, count: 1}]
---
apiVersion: v1
kind: Pod
metadata: {name: bridge}
spec:
  nodeName: node-a
  containers:
    - name: hekad
      image: hekad
      # The runtime mounts parents first, whatever the order here.
      volumeMounts:
        - {name: component-config, mountPath: /etc/hekad/component}
        - {name: common-config, mountPath: /etc/hekad}
  volumes:
    - {name: common-config, configMap: {name: common-config}}
    - {name: component-config, configMap: {name: component-config}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: common-config}
data: {hekad.toml: common}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: component-config}
data: {inputs.toml: component}
