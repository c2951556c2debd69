apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: old
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: v
  spec: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.a
      options: {optional: true}
