about: A maximum of 2 gives Retried, Retried, Failed, with Init between them.
config: {MaxRetryNumber: 0}
queue: {max_retries: 2}
rows: 1
faults:
  - {do: error}
expect:
  trace: O P1 X O P1 X O P1 X O X
  states: Init GetTransaction Process Init GetTransaction Process Init GetTransaction Process Init GetTransaction End
  job: {state: Successful, exit: 3}
  items:
    1: {status: System exception, retries: 2, queue: [Retried, Retried, Failed]}
