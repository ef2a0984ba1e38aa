about: The breaker counts attempts, so row 1 trips it alone and row 2 is never tried.
config: {MaxRetryNumber: 2, MaxConsecutiveSystemExceptions: 3}
rows: 2
faults:
  - {item: 1, do: error}
expect:
  trace: O P1 X O P1 X O P1 X X # the last Close is End's
  states: >
    Init GetTransaction Process Init GetTransaction Process Init GetTransaction Process Init End
  job: {state: Stopped, reason: consecutive_exceptions, exit: 5}
  items:
    1: {status: System exception, retries: 2}
    2: {status: Pending}
