apiVersion: volsim/v1
kind: Scenario
metadata: {name: no-slot}
spec:
  kubernetes: '1.2'
  seed: 272
  duration: 20m
  nodes:
  - {name: nodeq0, attachSlots: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: podq0x}
spec:
  template:
    metadata: {}
    spec:
      containers:
      - {name: c0, image: app}
      volumes:
      - name: v0
        rbd:
          image: handleq0x
          monitors: [m]
