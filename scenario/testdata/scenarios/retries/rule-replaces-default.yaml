about: A rule replaces MaxRetryNumber, and a pattern names an error that has no code.
config: {MaxRetryNumber: 3}
rules:
  errors: [{code: LOCKED, pattern: is locked}]
  rules: [{code: LOCKED, policy: once more}]
  policies: [{name: once more, max_retries: 1, retry_after: 30s}]
rows: 1
faults:
  - {do: error, message: The record is locked}
runs: [{}, {retry_failed: true}]
expect:
  trace: O P1 X (30s) O P1 X O X | O P1 X (30s) O P1 X O X
  items:
    1: {status: System exception, code: LOCKED, retries: 3}
