apiVersion: example.test/v1
kind: Widget
metadata:
  name: w
spec:
  anchored:
    k: v
  block: |+
    kept

  flow:
    empty: ""
    time: "2001-01-02T03:04:05.60Z"
  keys:
    _: 1
    B: 1
    a2: 1
    a10: 1
    b: 1
  long: A sentence that goes on for well over eighty columns, so that it has to be
    folded at a space.
  merged:
    k: v
    l: w
  numbers:
  - 8
  - 31
  - 1000
  - 1
  - 1.5
  - 1000
  - 1e-05
  - 1.2345675e+06
  tab: "a\tb"
  time: "2001-01-02T03:04:05.6Z"
  words:
  - "yes"
  - "on"
  - "1:30"
  - =
  - ""
  - null
  - true
  - 'a: b'
  - '@a'
  - é
