apiVersion: example.test/v1
kind: Widget
metadata:
  name: w
spec:
  words: [yes, "on", 1:30, "=", "", ~, True, "a: b", "@a", é]
  numbers: [010, 0x1F, 1_000, 1.0, 1.50, 1e3, 1e-5, 1234567.5]
  time: 2001-01-02T03:04:05.60Z
  flow: {empty: , time: 2001-01-02T03:04:05.60Z}
  tab: "a\tb"
  long: A sentence that goes on for well over eighty columns, so that it has to be folded at a space.
  block: |+
    kept

  keys: {b: 1, B: 1, a10: 1, a2: 1, _: 1}
  anchored: &base {k: v}
  merged: {<<: *base, l: w}
