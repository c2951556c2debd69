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
  kind: ApplyPatches
  patches:
  - target: {name: w}
    options: {allowNameChange: true, allowKindChange: true}
    patch: {kind: Gadget, metadata: {name: g}}
  - target: {name: w}
    patch: {spec: {a: 2}}
