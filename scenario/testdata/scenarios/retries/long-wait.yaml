about: A wait above MaxRetryWait postpones the row, and outlives a restart.
config: {MaxRetryNumber: 1, RetryInterval: 1h}
rows: 2
faults:
  - {item: 1, attempt: 1, do: error}
runs: [{}, {wait: 59m}, {wait: 1m}]
expect:
  trace: O P1 X O P2 X | | O P1 X
  job: [{exit: 4}, {exit: 4}, {exit: 0}]
