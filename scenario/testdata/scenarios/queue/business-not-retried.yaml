about: A business exception is not retried.
queue: {max_retries: 2}
rows: 1
faults:
  - {do: business}
expect:
  trace: O P1 X
  job: {exit: 0}
  items:
    1: {status: Business exception, retries: 0, queue: [Failed]}
