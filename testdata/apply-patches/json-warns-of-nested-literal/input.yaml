apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    flat:
    - a
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: add, path: /spec/flat/-, value: [b]}
