apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    items:
    - &first
      path: a/b
    - *first
    - <<: *first
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.items.*.path
      options: {delimiter: /, index: -1}
