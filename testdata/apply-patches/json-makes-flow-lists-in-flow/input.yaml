apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec: {a: 1}
  other:
    empty: []
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: addAll, path: /spec/b/-, value: [a, b]}
    - {op: addAll, path: /other/empty/-, value: [a]}
