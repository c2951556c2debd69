apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Draft # kpt-set: ${kind}
  metadata:
    name: a # kpt-set: ${name}
  spec: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: Pipeline
  metadata: {name: p}
  steps:
  - kind: ApplyPatches
    patches:
    - {target: {kind: Draft, name: a}, patch: [{op: add, path: /spec/first, value: 1}]}
  - {kind: ApplySetters, setters: {kind: Gadget, name: b}}
  - {kind: ApplySetters, setters: {kind: Widget}}
  - kind: ApplyReplacements
    replacements:
    - sourceValue: c
      targets: [{select: {kind: Widget, name: b}}]
  - kind: ApplyPatches
    patches:
    - {target: {kind: Widget}, patch: [{op: add, path: /spec/byKind, value: 2}]}
    - {target: {name: c}, patch: [{op: add, path: /spec/byName, value: 3}]}
    - {target: {name: b}, patch: [{op: add, path: /spec/byOldName, value: 4}]}
