about: MaxRetryNumber changes nothing for a queue, and a retry joins the back of it.
config: {MaxRetryNumber: 2}
queue: {max_retries: 2}
rows: 2
faults:
  - {item: 1, do: error}
expect:
  trace: O P1 X O P2 P1 X O P1 X O X
  items:
    1: {retries: 2, queue: [Retried, Retried, Failed]}
    2: {queue: [Successful]}
