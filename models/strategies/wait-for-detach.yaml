description: A node that shuts down waits for its volumes to be detached.
set:
  nodeRemoval.waitsForDetach: true
