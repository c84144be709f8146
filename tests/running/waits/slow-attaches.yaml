apiVersion: volsim/v1
kind: Scenario
metadata: {name: slow-attaches}
spec:
  kubernetes: '1.32'
  seed: 368
  storage: azure-disk
  duration: 1128s
  nodes:
  - {name: nodeq0}
  - {name: nodeq1}
  timeline:
  - {at: 478s, every: 20s, repeat: 5, do: restart, process: attacher}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: podq0x}
spec:
  template:
    metadata: {}
    spec:
      containers:
      - name: c0
        image: app
        volumeMounts:
        - {name: data, mountPath: /m/data}
  replicas: 2
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: podq1x}
spec:
  template:
    metadata: {}
    spec:
      containers:
      - {name: c0, image: app}
      volumes:
      - name: v0
        ephemeral:
          volumeClaimTemplate:
            spec:
              accessModes: [ReadWriteOnce]
  replicas: 3
  podManagementPolicy: Parallel
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {}
