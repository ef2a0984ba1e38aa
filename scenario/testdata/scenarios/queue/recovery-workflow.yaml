about: A person retries a failed item through a recovery workflow.
queue: {}
workflows: {by hand: [notify]}
rows: 1
faults:
  - {step: process, do: business}
runs:
  - {}
  - person: [{item: 1, do: retry, workflow: by hand}]
expect:
  items:
    1: {status: Successful, queue: [Retried, Successful], ran: {process: 0, notify: 1}}
