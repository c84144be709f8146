description: A busy mount is detached lazily.
set:
  unmount.lazy: true
