apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    # In gigabytes.
    size: 1 # kpt-set: ${size}
    stages:
    - name: build
    # Must not be skipped.
    - name: lint
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: move, from: /spec/stages/1, path: /spec/stages/0}
    - {op: move, from: /spec/size, path: /spec/capacity}
