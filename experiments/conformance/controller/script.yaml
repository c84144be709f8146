description: >-
  The controller lab's scripted kubelets and attacher, played by the model's own. Both react at once, and the
  attacher does not retry by itself. Nothing here changes the controller.
set:
  csi.provisioning: true
  nodeStatus.onChange: true
  kubelet.populatorPeriod: 20ms
  kubelet.reconcilerPeriod: 20ms
  kubelet.relistPeriod: 20ms
  container.startTime: 1ms
  container.stopTime: 1ms
  attacher.retryInitial: 1h
  attacher.retryCap: 1h
  attacher.qps: 1000
