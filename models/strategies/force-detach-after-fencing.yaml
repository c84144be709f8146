description: The storage system cuts a node off from a volume before a forced detach.
set:
  forceDetach.fence: true
