apiVersion: volsim/v1
kind: Scenario
metadata: {name: rolling-update-deadlock}
spec:
  description: >-
    A Deployment with one replica and a ReadWriteOnce volume is updated. No pod may be unavailable, so the
    old pod waits for the new one, and the new one waits for the old one's volume. On the same node it
    works, so the fault looks random.
  sources:
    - https://github.com/helmforgedev/charts/issues/1294
    - https://github.com/kubeshark/kubeshark/issues/1953
    - https://github.com/kubernetes/kubernetes/pull/56288
  duration: 30m
  seed: 3   # one on which the new pod lands on the other node
  # The second node joins late, so that the pod starts on the first.
  nodes: [{name: node-a}, {name: node-b, joinsAt: 1m}]
  timeline: [{at: 5m, do: rolloutRestart, object: deployment/web}]
  expect:
    sometimes: [StuckStarting]
    pods:
      - {name: "web-*", nth: 2, node: node-b, status: ContainerCreating, sometimes: true}
  variants:
    - name: same-node
      description: With the other node cordoned it always works.
      addSteps: [{at: 4m, do: cordon, node: node-b}]
      expect:
        pods: [{name: "web-*", nth: 1, status: Gone}, {name: "web-*", nth: 2, node: node-a, running: 5m..5m5s}]
    - name: other-node
      description: With the old pod's node cordoned it stalls on every seed.
      addSteps: [&cordon {at: 4m, do: cordon, node: node-a}]
      expect:
        findings: [StuckStarting]
        pods: [{name: "web-*", nth: 1, status: Running}, {name: "web-*", nth: 2, status: ContainerCreating}]
        records: [{what: Event, message: ["Multi-Attach error", "already used by pod(s) web-"], count: 1}]
    - name: recreate
      description: The Recreate strategy stops the old pod first.
      addSteps: [*cordon]
      manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            replicas: 1
            strategy: {type: Recreate}
            template:
              spec:
                containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
                volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      expect: &moves
        pods: [{name: "web-*", nth: 2, node: node-b, running: 5m..5m45s}]
    - name: one-unavailable
      description: So does allowing one pod to be unavailable.
      addSteps: [*cordon]
      manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            replicas: 1
            strategy: {rollingUpdate: {maxUnavailable: 1}}
            template:
              spec:
                containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
                volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
      expect: *moves
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers: [{name: app, image: app, volumeMounts: [{name: data, mountPath: /data}]}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce]}
