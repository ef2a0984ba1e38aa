about: The robot dies just after posting. The next run asks the ledger, and does not post again.
key: Invoice No
rows:
  - {Invoice No: INV-1, Vendor: Alder Paper Mill, Amount: 120.50, Currency: EUR, Due Date: 2027-01-15}
faults:
  - {step: post, do: crash, after: true}
results:
  - {step: post}
  - {at: verify, step: post, do: done, outputs: {Receipt: R-1}}
expect:
  trace: O P1 crash | O P1 X
  job: [{state: Crashed}, {state: Successful, exit: 0}]
  items:
    INV-1: {status: Successful, retries: 0, outputs: {Receipt: R-1}, ran: {post: 1}}
