about: When Reset fails, the outcome stands and the applications are restarted.
rows: 2
faults:
  - {at: reset, call: 1, do: error}
expect:
  trace: O P1 reset! X O P2 X
  job: {exit: 0}
  items:
    1: {status: Successful}
