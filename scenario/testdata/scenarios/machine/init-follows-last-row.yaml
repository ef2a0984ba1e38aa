about: Init follows a system exception even after the last row. A panic and a time-out are such exceptions.
rows: 2
faults:
  - {item: 1, do: panic}
  - {item: 2, do: timeout}
expect:
  trace: O P1 X O P2 X O X
  states: Init GetTransaction Process Init GetTransaction Process Init GetTransaction End
  items:
    1: {status: System exception, code: PANIC}
    2: {status: System exception, code: TIMEOUT, finished: 2026-01-05 10:00}
