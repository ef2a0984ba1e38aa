about: An invoice above the limit is refused, and a post that did not get through is retried.
config: {Limit: 1000, MaxRetryNumber: 1}
key: Invoice
rows:
  - {Invoice: INV-1, Amount: 120.10}
  - {Invoice: INV-2, Amount: 4800}
faults:
  - {item: INV-1, attempt: 1, step: post, do: not_done, code: SESSION_EXPIRED}
results: # what the Once step answers, since a replay does not run it
  - {step: post, outputs: {Receipt: R-1}}
expect:
  trace: O P1 X O P1 P2 X
  job: {state: Successful, exit: 0}
  items:
    INV-1: {status: Successful, retries: 1, outputs: {Receipt: R-1}}
    INV-2: {status: Business exception, code: OVER_LIMIT}
