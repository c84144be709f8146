description: A volume in use is detached once the timer has run out, if its node is not Ready.
set:
  forceDetach.policy: unhealthy
