apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  ok: x # kpt-set: ${a}
  # kpt-set: ${a}
  missed: x
  # gone: x # kpt-set: ${a}
  last: x
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {a: z}
