about: Without Verify nothing automatic runs the step again. A person settles it, and the row goes on.
config: {MaxRetryNumber: 2}
steps: [{name: pay, once: true}, mail]
rows: 1
faults:
  - {step: pay, do: error, after: true}
runs:
  - {}
  - retry_failed: true
  - person: [{item: 1, do: settle_done, outputs: {Receipt: R-7}}]
expect:
  trace: O P1 X O X | | O P1 X
  job: [{exit: 3}, {exit: 3}, {exit: 0}]
  items:
    1: {status: Successful, outputs: {Receipt: R-7}, ran: {pay: 1, mail: 1}}
