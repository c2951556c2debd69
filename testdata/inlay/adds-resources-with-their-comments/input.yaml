apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
functionConfig:
  apiVersion: inlay.krm/v1
  kind: Pipeline
  metadata: {name: p}
  resources:
  - base
  - inline: |
      kind: Note
      text: x # kpt-set: ${a}
  steps:
  - path: step.yaml
