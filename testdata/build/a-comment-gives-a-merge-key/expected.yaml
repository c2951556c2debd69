kind: Widget
metadata:
  name: w
parts:
- id: a
  size: 2
  zone: north
- id: b
