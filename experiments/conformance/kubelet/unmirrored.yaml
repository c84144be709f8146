csi-restart-in-stage: >-
  The mock driver logs a call whose kubelet died as it logs one that timed out, and the comparison cannot
  tell the two apart.
csi-publish-deadline-final: >-
  The comparison has no interval for a pod that is force-deleted while it waits for its mounts.
