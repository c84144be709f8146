description: A failed operation waits ten seconds at most.
set:
  backoff.cap: 10s
