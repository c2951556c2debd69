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
  values: {none: []}
  patches:
  - target: {kind: Widget}
    patch:
    - {op: add, path: /spec/flat/-, valueFrom: {variable: none}}
    - {op: add, path: /spec/rows/-, valueFrom: {variable: none}}
    - {op: add, path: /spec/missing/-, valueFrom: {variable: none}}
