version: 1
about: Job 1 on the batch invoices/Invoices.
bot: bot
start: 2026-12-31 06:07:45.214
config:
  MaxRetryNumber: 1
steps:
  - validate
  - {name: pay, once: true}
items:
  - {reference: paid, data: {Invoice: paid, Vendor: =Müller & Söhne, Amount: 1250.05, Due: 2026-03-04, Urgent: true, Zip: "00501", Note: null}}
  - {reference: rejected, data: {Invoice: rejected, Vendor: =Müller & Söhne, Amount: 1251.05, Due: 2026-03-05, Urgent: false, Zip: "00501", Note: null}}
  - {reference: doubtful, data: {Invoice: doubtful, Vendor: =Müller & Söhne, Amount: 1252.05, Due: 2026-03-06, Urgent: true, Zip: "00501", Note: null}}
  - {reference: exhausted, data: {Invoice: exhausted, Vendor: =Müller & Söhne, Amount: 1253.05, Due: 2026-03-07, Urgent: false, Zip: "00501", Note: null}}
  - {reference: postponed, data: {Invoice: postponed, Vendor: =Müller & Söhne, Amount: 1254.05, Due: 2026-03-08, Urgent: true, Zip: "00501", Note: null}}
  - {reference: untried, data: {Invoice: untried, Vendor: =Müller & Söhne, Amount: 1255.05, Due: 2026-03-09, Urgent: false, Zip: "00501", Note: null}}
faults:
  - {item: doubtful, attempt: 1, step: pay, do: error, message: the page froze}
  - {item: exhausted, attempt: 1, step: validate, do: error, code: ERP_DOWN, message: no answer}
  - {item: exhausted, attempt: 2, step: validate, do: error, code: ERP_DOWN, message: no answer}
  - {item: postponed, attempt: 1, step: validate, do: postpone, until: '2999-01-01 00:00'}
results:
  - {item: paid, attempt: 1, step: pay, outputs: {Receipt: R-9, Fee: 0.10}}
  - {item: rejected, attempt: 1, step: validate, do: business, code: OVER_LIMIT, message: above the limit, stand_in: false}
runs:
  - {max_items: 5}
expect:
  trace: O P1 P2 P3 X O P4 X O P4 X O P5 X
  job: {state: Successful, reason: limit}
  items:
    paid: {status: Successful, retries: 0, outputs: {Receipt: R-9, Fee: 0.10}}
    rejected: {status: Business exception, retries: 0, step: validate, code: OVER_LIMIT}
    doubtful: {status: In doubt, retries: 0, step: pay, code: IN_DOUBT}
    exhausted: {status: System exception, retries: 1, step: validate, code: ERP_DOWN}
    postponed: {status: Postponed, retries: 0, step: validate}
    untried: {status: Pending, retries: 0}
