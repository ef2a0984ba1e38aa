about: MaxInitRetryNumber gives Open more tries, with a clean-up between them.
config: {MaxInitRetryNumber: 2}
rows: 1
faults:
  - {at: open, call: 1, do: error}
  - {at: open, call: 2, do: timeout}
expect:
  trace: O! X O! X O P1 X
  job: {state: Successful, exit: 0}
