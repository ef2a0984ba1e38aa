about: A row with no retry left is still verified, so that its last status is true.
steps: [{name: pay, once: true, verify: true}]
rows: 2
faults:
  - {item: 1, do: timeout, after: true}
  - {item: 2, do: error}
expect:
  trace: O P1 X O V1 P2 X O V2 X
  items:
    1: {status: Successful, ran: {pay: 1}}
    2: {status: System exception, ran: {pay: 0}}
