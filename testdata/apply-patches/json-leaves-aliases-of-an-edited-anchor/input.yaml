apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    base: &base
      image: a
      tags: [x]
    copy: *base
    merged:
      <<: *base
      size: 1
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
    - {op: replace, path: /spec/base/image, value: b}
