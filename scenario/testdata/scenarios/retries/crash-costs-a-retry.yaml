about: Without a Once step, an attempt that a crash cut off is a system exception like any other.
config: {MaxRetryNumber: 1}
rows: 2
faults:
  - {item: 1, do: crash}
expect:
  trace: O P1 crash | O P1 crash | O P2 X
  job: [{state: Crashed}, {state: Crashed}, {exit: 3}]
  items:
    1: {status: System exception, code: INTERRUPTED, retries: 1}
