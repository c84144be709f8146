apiVersion: volsim/v1
kind: Scenario
metadata: {name: subpath-stale-after-update}
spec:
  description: >-
    One key of a ConfigMap is mounted by subPath. An update deletes the file that the bind mount pins, the
    kubelet reuses that mount when the container restarts, and the kernel will not bind a deleted file. The
    container never starts again.
  sources:
    - https://github.com/kubernetes/kubernetes/issues/68211
    - https://github.com/kubernetes/kubernetes/pull/82784
    - https://github.com/kubernetes/kubernetes/pull/89629
  duration: 20m
  kubernetes: "1.17"
  timeline:
    - at: 2m
      do: apply
      manifest:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: config}
        data: {app.conf: new}
    - {at: 5m, do: crashContainer, object: pod/web}
  expect:
    findings: [StuckStarting]
    pods: [{name: web, restarts: 5..}]
    records:
      - {what: StartContainer, outcome: failed, message: ["volume-subpaths/config/app/0", "no such file or directory"], count: 5..}
      - {what: Event, reason: BackOff}
  variants:
    - name: upstream-fix
      description: From 1.19 and 1.18.7 a container start binds the subPath again.
      kubernetes: "1.18.7"
      expect:
        pods: [{name: web, status: Running, restarts: 1}]
        records: [{what: SubPathBound, count: 2}]
    - name: pod-replaced
      description: A new pod has new mounts.
      addSteps:
        - {at: 10m, do: delete, object: pod/web}
        - at: 10m
          do: apply
          manifest:
            apiVersion: v1
            kind: Pod
            metadata: {name: web-2}
            spec:
              nodeName: node-a
              containers: [{name: app, image: app, volumeMounts: [{name: config, mountPath: /etc/app.conf, subPath: app.conf}]}]
              volumes: [{name: config, configMap: {name: config}}]
      expect:
        pods: [{name: web, status: Gone}, {name: web-2, status: Running}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers: [{name: app, image: app, volumeMounts: [{name: config, mountPath: /etc/app.conf, subPath: app.conf}]}]
  volumes: [{name: config, configMap: {name: config}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: config}
data: {app.conf: old}
