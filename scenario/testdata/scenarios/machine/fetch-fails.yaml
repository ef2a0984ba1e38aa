about: A fetch is tried twice in all, 5 s apart. One failure is survived, and two in a row end the job.
rows: 2
faults:
  - {at: fetch, call: [1, 3, 4], do: error}
expect:
  trace: O fetch! (5s) P1 fetch! (5s) fetch! X
  states: Init GetTransaction Process GetTransaction End
  job: {state: Faulted, reason: source_error, exit: 1}
  items:
    2: {status: Pending}
