kind: Widget
metadata:
  name: first
---
kind: Widget
metadata:
  name: last
size: 1.5
