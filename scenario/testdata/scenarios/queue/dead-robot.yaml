about: The item of a job that died fails, and its copy carries the checkpoint to Verify.
queue: {max_retries: 1}
steps: [{name: pay, once: true, verify: true}]
items:
  - {reference: late}
  - {reference: urgent, priority: High}
faults:
  - {item: urgent, do: crash, after: true}
expect:
  trace: O P2 crash | O P2 P1 X
  items:
    urgent: {status: Successful, queue: [Retried, Successful], ran: {pay: 1}}
