about: A step that ignores its time-out faults the job.
rows: 2
faults:
  - {item: 1, do: hang}
expect:
  trace: O P1 X
  job: {state: Faulted, reason: step_hung, exit: 1}
  items:
    1: {status: System exception, code: TIMEOUT}
    2: {status: Pending}
