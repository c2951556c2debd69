apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  blank: # kpt-set: ${a}
  tilde: ~ # kpt-set: ${a}
  list: # kpt-set: ${l}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {a: x, l: "[b, c]"}
