apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  a: x # kpt-set: ${a}
  b: x
functionConfig:
  apiVersion: inlay.krm/v1
  kind: Pipeline
  metadata: {name: p}
  steps:
  - {kind: ApplySetters, setters: {a: z}}
  - kind: ApplyPatches
    patches:
    - target: {kind: Widget}
      patch:
      - op: add
        path: /c
        value: x # kpt-set: ${a}
  - kind: ApplyReplacements
    replacements:
    - source: {kind: Widget, fieldPath: c}
      targets: [{select: {kind: Widget}, fieldPaths: [b]}]
