apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: List
  items:
  - {apiVersion: example.test/v1, kind: Widget, metadata: {name: a}}
  - {apiVersion: example.test/v1, kind: Widget, metadata: {name: b}}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: Pipeline
  metadata: {name: p}
  steps:
  - kind: ApplyReplacements
    replacements:
    - {sourceValue: c, targets: [{select: {kind: List}, fieldPaths: [items.0.metadata.name]}]}
  - kind: ApplyPatches
    patches:
    - {target: {kind: List}, patch: [{op: replace, path: /items/1/metadata/name, value: d}]}
    - {target: {name: c}, patch: [{op: add, path: /found, value: c}]}
    - {target: {name: d}, patch: [{op: add, path: /found, value: d}]}
