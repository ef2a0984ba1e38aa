about: With no retries, a system exception still restarts the applications.
rows: 2
faults:
  - {item: 1, do: error}
expect:
  trace: O P1 X O P2 X
  items:
    1: {status: System exception, retries: 0}
    2: {status: Successful}
