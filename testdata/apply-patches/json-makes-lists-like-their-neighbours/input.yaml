apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    blank:
    tilde: ~
    block:
      - a
  flows:
    a: [x]
  empty: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: addAll, path: /spec/blank/-, value: [a], createParents: true}
    - {op: addAll, path: /spec/tilde/-, value: [a], createParents: true}
    - {op: addAll, path: /spec/new/-, value: [a], createParents: true}
    - {op: addAll, path: /flows/b/-, value: [a], createParents: true}
    - {op: addAll, path: /empty/a/-, value: [a], createParents: true}
