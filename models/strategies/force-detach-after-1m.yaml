description: The timer of a forced detach is one minute.
set:
  forceDetach.after: 1m
