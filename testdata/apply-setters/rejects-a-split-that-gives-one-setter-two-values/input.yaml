apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  y: b # kpt-set: ${y}
  s: a-b-c-a-b # kpt-set: ${x}-${y}-${x}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {y: z}
