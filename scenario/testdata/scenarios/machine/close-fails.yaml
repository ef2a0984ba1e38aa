about: Kill follows a failed Close, and a failed screenshot changes nothing.
rows: 2
faults:
  - {item: 1, do: error}
  - {at: screenshot, do: error}
  - {at: close, do: error}
expect:
  trace: O P1 screenshot! X! K O P2 X! K
  items:
    2: {status: Successful}
