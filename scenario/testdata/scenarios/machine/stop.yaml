about: A stop request lets the item in hand finish. The next run does what is left, and the third calls no hook.
rows: 3
faults:
  - {item: 2, do: stop}
runs: [{}, {}, {}]
expect:
  trace: O P1 P2 X | O P3 X |
  states: >
    Init GetTransaction Process GetTransaction Process GetTransaction End |
    Init GetTransaction Process GetTransaction End |
    Init End
  job:
    - {state: Stopped, reason: stop, exit: 4}
    - {state: Successful, reason: no_more_data, exit: 0}
    - {state: Successful, reason: no_more_data, exit: 0}
