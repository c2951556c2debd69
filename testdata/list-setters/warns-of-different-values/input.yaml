apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  a: v7 # kpt-set: ${tag}
  b: v8 # kpt-set: ${tag}
