apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    items:
    - &first
      args: [a]
    - *first
    - <<: *first
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: add, path: /spec/items/*/args/-, value: b}
    - {op: add, path: /spec/items/*/env/a, value: b, createParents: true}
