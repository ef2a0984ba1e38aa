about: The ledger's session expires twice, and the invoice is posted on the second retry.
config: {MaxRetryNumber: 2, RetryInterval: 1m}
key: Invoice No
rows:
  - {Invoice No: INV-1, Vendor: Alder Paper Mill, Amount: 120.50, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-2, Vendor: Cedar Freight, Amount: 99000, Currency: EUR, Due Date: 2027-01-20}
faults:
  - {item: INV-1, attempt: [1, 2], step: post, do: not_done, code: SESSION_EXPIRED}
results: # what the Once step answers, since a replay does not run it
  - {step: post, outputs: {Receipt: R-1}}
expect:
  trace: O P1 X (1m) O P1 X (1m) O P1 P2 X
  job: {state: Successful, exit: 0}
  items:
    INV-1: {status: Successful, retries: 2, outputs: {Receipt: R-1}, waits: [1m, 1m]}
    INV-2: {status: Business exception, code: OVER_LIMIT}
