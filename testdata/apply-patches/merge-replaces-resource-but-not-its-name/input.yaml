apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: 1
  status: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
      $patch: replace
      spec: {b: 2}
