about: A retry that falls due on Friday night runs on Monday morning, and not on Saturday.
start: 2026-01-09 17:45
zone: Europe/Berlin
queue: {}
rules:
  rules: [{code: ERP_DOWN, policy: office hours}]
  policies: [{name: office hours, max_retries: 3, retry_after: 4h, days: Mon-Fri, hours: 08:00-18:00}]
rows: 1
faults:
  - {attempt: 1, do: error, code: ERP_DOWN}
runs:
  - {}
  - start: 2026-01-10 09:00
  - {start: 2026-01-12 07:00, listen: 2h}
expect:
  trace: O P1 X O X | O X | O (1h) P1 (2h) X
  items:
    1: {status: Successful, queue: [Retried, Successful], waits: [2d14h15m], finished: 2026-01-12 08:00}
