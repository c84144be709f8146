description: A node that has not been Ready for a minute gets the out-of-service taint.
set:
  nodeLifecycle.outOfServiceAfter: 1m
  forceDetach.outOfServiceTaint: true
