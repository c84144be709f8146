apiVersion: volsim/v1
kind: Scenario
metadata: {name: lost-node-out-of-service}
spec:
  description: >-
    node-a goes silent and gets the out-of-service taint 20 s after turning Unknown.
  kubernetes: "1.34.3"
  storage: instant
  strategies: [../script.yaml]
  duration: 110s
  nodes: [{name: node-a, kubernetes: "1.34"}, {name: node-b, kubernetes: "1.34"}]
  timeline:
    # A last heartbeat, and then silence.
    - {at: 5s, do: ready, node: node-a}
    - {at: 5.02s, do: stop, process: kubelet, node: node-a}
    - when: {what: NodeNotReady}
      do: apply
      manifest:
        apiVersion: v1
        kind: Pod
        metadata: {name: pod-new}
        spec:
          nodeName: node-b
          containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
          volumes: [{name: data, persistentVolumeClaim: {claimName: vol-1}}]
    - {when: {what: NodeNotReady}, after: 20s, do: taint, node: node-a, taint: "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"}
  expect: {findings: [DetachedWhileMounted, TwoWriters]}
  variants:
    - name: "1.20.3"
      kubernetes: "1.20.3"
      duration: 490s
      expect: {findings: [StuckStarting, StuckTerminating]}
    - name: "1.33.4"
      kubernetes: "1.33.4"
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
