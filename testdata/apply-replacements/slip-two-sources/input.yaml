apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: v
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - source: {kind: Widget}
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - metadata.name
