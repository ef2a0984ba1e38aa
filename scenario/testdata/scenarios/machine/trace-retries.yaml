about: Row 1 always fails and row 2 works. Each attempt follows a fresh Init.
config: {MaxRetryNumber: 2}
rows: 2
faults:
  - {item: 1, do: error}
expect:
  trace: O P1 X O P1 X O P1 X O P2 X
  job: {state: Successful, reason: no_more_data, exit: 3}
  items:
    1: {status: System exception, retries: 2}
    2: {status: Successful, retries: 0}
