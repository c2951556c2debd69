kind: WidgetList
items:
- {kind: Widget, metadata: {name: last}, size: 1.50}
---
# Nothing.
---
kind: Widget
metadata: {name: first}
---
kind: Widget
metadata:
  name: local
  annotations: {config.kubernetes.io/local-config: "true"}
