about: A raised maximum revives nothing.
queue: {max_retries: 1}
rows: 1
faults:
  - {do: error}
runs:
  - {}
  - {wait: 1h, queue: {max_retries: 5}}
expect:
  trace: O P1 X O P1 X O X | O X
  items:
    1: {retries: 1, queue: [Retried, Failed]}
