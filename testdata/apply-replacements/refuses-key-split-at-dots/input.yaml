apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: 1
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: a
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.podLabels.example.test/tier
      options: {create: true}
