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
    rows:
    - [a]
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  values: {more: [b, c]}
  patches:
  - target: {kind: Widget}
    patch:
    - {op: add, path: /spec/flat/-, valueFrom: {variable: more}}
    - {op: add, path: /spec/rows/-, valueFrom: {variable: more}}
