# Names are held to Kubernetes' rules when they are read, so they can only be Mermaid's keywords. Descriptions
# and paths can be markup.
apiVersion: volsim/v1
kind: Scenario
metadata: {name: hostile}
spec:
  description: "</script><img src=x onerror=alert(1)> \e[2J"
  duration: 10m
  kubernetes: "1.9"
  kernel: rhel7
  set: {atomicWriter.prunesForeign: true}
  nodes: [{name: end, rootDir: "/k\"><img src=x onerror=alert(1)>"}]
  timeline:
    - at: 1m
      do: host
      node: end
      ops:
        - {op: mkdir, path: &copy "/<img src=x onerror=alert(1)>;%%$$`&#\"\u202e"}
        - {op: bind, source: "${podDir:loop}/volumes/kubernetes.io~aws-ebs/note", path: *copy}
    - {at: 2m, do: delete, object: pod/loop}
---
apiVersion: v1
kind: Pod
metadata: {name: loop}
spec:
  nodeName: end
  containers: [{name: app, image: app, volumeMounts: [{name: note, mountPath: /note}]}]
  volumes: [{name: note, persistentVolumeClaim: {claimName: note}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: note}
spec: {accessModes: [ReadWriteOnce]}
---
apiVersion: v1
kind: Pod
metadata: {name: style}
spec:
  nodeName: end
  containers:
    - name: app
      image: app
      volumeMounts:
        - {name: outer, mountPath: /etc}
        - {name: inner, mountPath: "/etc/</script><img src=x onerror=alert(1)>"}
  volumes: [{name: outer, configMap: {name: keys}}, {name: inner, configMap: {name: keys}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: keys}
data: {a: b}
