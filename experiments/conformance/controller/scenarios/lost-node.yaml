apiVersion: volsim/v1
kind: Scenario
metadata: {name: lost-node}
spec:
  description: >-
    node-a goes silent; pod-new follows the eviction; out-of-service taint 450 s after that.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 840s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # A last heartbeat, and then silence.
    - {at: 5s, do: ready, node: node-a}
    - {at: 5.02s, do: stop, process: kubelet, node: node-a}
    - when: {what: PodDeleted, source: node-lifecycle}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {when: {what: PodDeleted, source: node-lifecycle}, after: 450s, do: taint, node: node-a, taint: "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"}
  expect: {findings: [DetachedWhileMounted, TwoWriters]}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 865s
      expect: {findings: [StuckStarting, StuckTerminating]}
---
apiVersion: v1
kind: Pod
metadata: {name: pod-old}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: vol-1}
spec: {accessModes: [ReadWriteOnce]}
