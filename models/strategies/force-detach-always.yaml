description: A volume in use is detached once the timer has run out, whatever the state of its node.
set:
  forceDetach.policy: always
