apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  a: x # kpt-set: ${a}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplySetters
  strict: true
  setters: {a: z, other: z}
