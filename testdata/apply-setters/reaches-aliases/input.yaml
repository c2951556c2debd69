apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  a: &x old # kpt-set: ${a}
  b: *x
  c: *x # kpt-set: ${c}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {a: new, c: own}
