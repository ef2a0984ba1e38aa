about: A delivery works on its second retry, after one-minute waits and with no restart.
config: {MaxRetryNumber: 3, RetryInterval: 1m, RetryRestartsApplications: false}
steps: [deliver]
rows: 1
faults:
  - {step: deliver, attempt: [1, 2], do: error, message: 503 Service Unavailable}
expect:
  trace: O P1 (1m) P1 (1m) P1 X
  items:
    1: {status: Successful, retries: 2, waits: [1m, 1m], finished: 2026-01-05 09:02}
