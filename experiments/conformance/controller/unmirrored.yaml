speed: It measures the real controller's wall-clock and CPU time, and holds no timeline.
speed-unthrottled: It measures the real controller's wall-clock and CPU time, and holds no timeline.
1.20.3/detach-error-pod-returns: >-
  In the middle of the failing detaches the volume is listed in volumesAttached for 2 s. That took the patches
  of other cases in the same cluster and a lagging Node cache, which the scenario does not have.
