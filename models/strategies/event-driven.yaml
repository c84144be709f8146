description: The reconcilers and the populator run as soon as something changes.
set:
  loops.eventDriven: true
