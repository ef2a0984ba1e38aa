about: A business exception resets the breaker.
config: {MaxConsecutiveSystemExceptions: 2}
rows: 4
faults:
  - {item: 1, do: error}
  - {item: 2, do: business}
  - {item: 3, do: error}
expect:
  trace: O P1 X O P2 P3 X O P4 X
  job: {reason: no_more_data}
