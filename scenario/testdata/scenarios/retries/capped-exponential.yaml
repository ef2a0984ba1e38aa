about: Waits double up to their cap, and fall between Close and Open.
config: {MaxRetryNumber: 5, RetryInterval: 2h, RetryBackoffMultiplier: 2, RetryMaxDelay: 10h, MaxRetryWait: 24h}
rows: 1
faults:
  - {do: error}
expect:
  trace: O P1 X (2h) O P1 X (4h) O P1 X (8h) O P1 X (10h) O P1 X (10h) O P1 X O X
  items:
    1: {status: System exception, retries: 5, waits: [2h, 4h, 8h, 10h, 10h], finished: 2026-01-06 19:00}
