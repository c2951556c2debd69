apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata: &metadata
    name: &name old # kpt-set: ${name}
- {apiVersion: example.test/v1, kind: Gadget, metadata: {name: *name}}
- {apiVersion: example.test/v1, kind: Gizmo, metadata: {<<: *metadata}}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: Pipeline
  metadata: {name: p}
  steps:
  - {kind: ApplySetters, setters: {name: new}}
  - kind: ApplyPatches
    patches:
    - {target: {name: old}, patch: [{op: add, path: /byOldName, value: 1}]}
    - {target: {name: new}, patch: [{op: add, path: /byNewName, value: 1}]}
