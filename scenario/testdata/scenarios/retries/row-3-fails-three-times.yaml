about: Row 3 uses up its two retries, and then row 4 is worked.
config: {MaxRetryNumber: 2}
rows: 4
faults:
  - {item: 3, attempt: [1, 2, 3], do: error}
expect:
  trace: O P1 P2 P3 X O P3 X O P3 X O P4 X
  job: {state: Successful, exit: 3}
  items:
    3: {status: System exception, retries: 2}
    4: {status: Successful, retries: 0}
