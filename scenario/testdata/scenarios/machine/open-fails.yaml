about: Any error from Open fails Init, a business one too. End still closes.
config: {ShouldMarkJobAsFaulted: true}
rows: 1
faults:
  - {at: open, do: business}
expect:
  trace: O! X
  states: Init End
  job: {state: Faulted, reason: init_failed, exit: 1}
  items:
    1: {status: Pending}
