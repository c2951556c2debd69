apiVersion: example.test/v1
kind: Widget
metadata:
  name: w
spec:
  parts:
  - id: a
    size: 2
    zone: north
  - id: b
