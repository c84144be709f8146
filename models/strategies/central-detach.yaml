description: The attach/detach controller attaches and detaches for all nodes.
set:
  attach.owner: controller
