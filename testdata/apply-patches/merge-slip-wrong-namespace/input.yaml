apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
    namespace: shop
  spec: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - patch: |
      apiVersion: example.test/v1
      kind: Widget
      metadata:
        name: w
      spec: {a: 2}
