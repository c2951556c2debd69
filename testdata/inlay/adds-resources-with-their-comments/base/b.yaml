apiVersion: example.test/v1
kind: Widget
metadata:
  name: b
# Why.
a: x # kpt-set: ${a}
