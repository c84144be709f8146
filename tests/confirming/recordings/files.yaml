apiVersion: volsim/v1
kind: Scenario
metadata: {name: files}
spec:
  duration: 70s
  kubernetes: "1.34.3"
  storage: {description: A quick disk., set: {storage.driver: mock.csi.example, storage.attachRequired: true, storage.exclusive: true, storage.attachTime: 1s, storage.detachTime: 1s, storage.refusalTime: 1s, storage.stageTime: 3ms..20ms, storage.publishTime: 3ms..20ms, storage.unpublishTime: 3ms..20ms, storage.unstageTime: 3ms..20ms}}
  nodes: [{name: node-a}]
  timeline:
    - {at: 20s, do: apply, manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v1}}}
    - {at: 25s, do: crashContainer, object: pod/rich}
    - {at: 20s, do: host, node: node-a, ops: [{op: open, path: "${podDir:held}/volumes/kubernetes.io~csi/d1/mount", handle: 1}]}
    - {at: 22s, do: delete, object: pod/held}
    - {at: 35s, do: host, node: node-a, ops: [{op: close, handle: 1}]}
    - {when: {what: PodRunning, pod: twice}, after: 10s, do: apply, manifest: {apiVersion: v1, kind: Pod, metadata: {name: twice}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d3}}]}}}
    - {at: 60s, do: delete, object: configmap/spare}
---
{apiVersion: v1, kind: Pod, metadata: {name: rich}, spec: {nodeName: node-a, securityContext: {fsGroup: 5}, initContainers: [{name: init, image: a}], containers: [{name: main, image: a, volumeMounts: [{name: c, mountPath: /etc/key, subPath: key}, {name: s, mountPath: /s}, {name: e, mountPath: /e, mountPropagation: HostToContainer}, {name: m, mountPath: /m}, {name: dw, mountPath: /dw}, {name: d, mountPath: /d, subPath: x}]}], volumes: [{name: c, configMap: {name: config}}, {name: s, secret: {secretName: certs}}, {name: e, emptyDir: {}}, {name: m, emptyDir: {medium: Memory}}, {name: dw, downwardAPI: {items: [{path: n, fieldRef: {fieldPath: metadata.name}}]}}, {name: d, persistentVolumeClaim: {claimName: d0}}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {key: v0}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: spare}, data: {key: v0}}
---
{apiVersion: v1, kind: Secret, metadata: {name: certs}, stringData: {key: x}}
---
{apiVersion: v1, kind: Pod, metadata: {name: held}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d1}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: twice}, spec: {nodeName: node-a,  containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d2}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d0}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d1}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d2}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d3}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: once, namespace: other, annotations: {volsim/run-time: 10s}}, spec: {nodeName: node-a, restartPolicy: Never, containers: [{name: main, image: app, volumeMounts: [{name: d, mountPath: /d}]}], volumes: [{name: d, persistentVolumeClaim: {claimName: d4}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d4, namespace: other}, spec: {accessModes: [ReadWriteOnce]}}
