about: Success, a business exception and a postponement all lead to GetTransaction.
config: {MaxRetryNumber: 2}
rows: 3
faults:
  - {item: 2, do: business, code: OVER_LIMIT}
  - {item: 3, do: postpone, for: 1h}
expect:
  trace: O P1 P2 P3 X
  states: Init GetTransaction Process GetTransaction Process GetTransaction Process GetTransaction End
  job: {state: Stopped, reason: no_more_data, exit: 4}
  items:
    1: {status: Successful}
    2: {status: Business exception, retries: 0, code: OVER_LIMIT}
    3: {status: Postponed, retries: 0}
