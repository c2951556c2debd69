apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: x/z
    b: x/z
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.a
      options: {delimiter: /, index: -1}
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.b
      options: {delimiter: /, index: 9}
