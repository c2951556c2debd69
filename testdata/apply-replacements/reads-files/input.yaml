apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: old
    b: old
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ReplacementTransformer
  replacements:
  - path: one.yaml
  - path: list.yaml
