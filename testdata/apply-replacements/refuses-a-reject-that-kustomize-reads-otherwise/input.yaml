apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
    labels: {tier: web}
  spec: old
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: b
    labels: {tier: web}
  spec: old
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: c
    labels: {tier: db}
  spec: old
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      reject: [{name: a, labelSelector: tier=web}]
      fieldPaths:
      - spec
