about: After a crash Verify settles the doubt, so each row is paid once and no retry is spent.
steps: [check, {name: pay, once: true, verify: true}, mail]
rows: 2
faults:
  - {item: 1, attempt: 1, step: pay, do: crash, after: true}
  - {item: 2, attempt: 1, step: pay, do: crash}
results:
  - {step: pay, outputs: {Receipt: R-1}}
expect:
  trace: O P1 crash | O P1 P2 crash | O P2 X
  items:
    1: {status: Successful, retries: 0, outputs: {Receipt: R-1}, ran: {check: 2, pay: 1, mail: 1}}
    2: {status: Successful, retries: 0, ran: {pay: 1}}
