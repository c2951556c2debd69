apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  s: a # kpt-set: ${l}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplySetters
  setters: {l: [b]}
