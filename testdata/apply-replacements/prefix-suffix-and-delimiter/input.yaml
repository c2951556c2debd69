apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: <old/name>
    b: old/name
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.*
      options: {prefix: <, suffix: ">", delimiter: /, index: 0}
