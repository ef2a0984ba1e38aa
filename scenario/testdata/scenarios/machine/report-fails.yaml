about: A report that is repeated counts once. One that cannot be stored faults the job, and the work is not called failed.
rows: 3
faults:
  - {at: report, item: 1, call: 1, do: error, after: true}
  - {at: report, item: 2, do: error}
expect:
  trace: O P1 report! (5s) P2 report! (5s) report! X
  states: Init GetTransaction Process GetTransaction Process End
  job: {state: Faulted, reason: source_error, exit: 1}
  items:
    1: {status: Successful, retries: 0}
    2: {status: Pending}
