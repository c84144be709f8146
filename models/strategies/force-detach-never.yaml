description: No timer detaches a volume that is in use.
set:
  forceDetach.policy: never
