description: A backoff starts over when its cause changes.
set:
  backoff.resetOnNewCause: true
