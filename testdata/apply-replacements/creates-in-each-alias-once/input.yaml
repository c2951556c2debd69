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
      args: [a]
      env: [{name: A}]
    - *first
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.items.*.args
      - spec.items.*.env.[name=B].value
      options: {prefix: --v=, create: true}
