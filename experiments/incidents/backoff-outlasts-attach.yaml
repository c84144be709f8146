apiVersion: volsim/v1
kind: Scenario
metadata: {name: backoff-outlasts-attach}
spec:
  description: >-
    A pod's five disks attach one after another. The kubelet's check that a volume is attached is an
    ordinary operation, so each "not yet" doubles its wait, and the pod loses about 50 seconds with its last
    disk already there.
  sources:
    - https://github.com/Azure/AKS/issues/719
    - https://github.com/kubernetes/kubernetes/pull/40531
    - https://github.com/kubernetes/kubernetes/pull/106853
  duration: 10m
  kubernetes: "1.11"
  storage: azure-disk
  set: {storage.attachTime: 15s}   # chosen so that the last attach ends where it did in the report
  expect:
    pods: [{name: web, running: 2m8s..2m25s}]
    records:
      - {what: AttachVolume, outcome: ok, count: 5, last: 75s..76s}
      - {what: VerifyControllerAttachedVolume, outcome: failed, retryAfter: 1m4s, message: "Volume not attached according to node status"}
      - {what: MountVolume, outcome: ok, last: 2m8s..2m10s}
  variants:
    - name: upstream-fix
      description: >-
        From 1.24 the kubelet looks at its cache first, and starts the operation only when it can pass.
      set: {verify.precheck: true}
      expect:
        pods: [{name: web, running: 75s..80s}]
        records: [{outcome: failed, count: 0}]
    - name: lower-cap
      description: A lower cap was proposed, and not merged.
      set: {backoff.cap: 10s}
      expect:
        pods: [{name: web, running: 75s..90s}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeName: node-a
  containers:
    - name: app
      image: app
      volumeMounts:
        - {name: d0, mountPath: /d0}
        - {name: d1, mountPath: /d1}
        - {name: d2, mountPath: /d2}
        - {name: d3, mountPath: /d3}
        - {name: d4, mountPath: /d4}
  volumes:
    - {name: d0, azureDisk: {diskName: disk-0, diskURI: disk-0}}
    - {name: d1, azureDisk: {diskName: disk-1, diskURI: disk-1}}
    - {name: d2, azureDisk: {diskName: disk-2, diskURI: disk-2}}
    - {name: d3, azureDisk: {diskName: disk-3, diskURI: disk-3}}
    - {name: d4, azureDisk: {diskName: disk-4, diskURI: disk-4}}
