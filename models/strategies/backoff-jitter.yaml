description: Each retry waits up to half as long again, so that operations that failed together spread out.
set:
  backoff.jitterPercent: 50
