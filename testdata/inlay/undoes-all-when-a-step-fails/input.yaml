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
  kind: Pipeline
  metadata: {name: p}
  steps:
  - {kind: ApplySetters, setters: {a: z}}
  - {kind: ApplyPatches, patches: [{target: {kind: Widget}, patch: [{op: remove, path: /b}]}]}
