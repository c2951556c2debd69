apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    a: 1
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - name: b
    definitions:
    - selector: {apiVersion: example.test/v1, kind: Widget, matchResources: {controlPlane: true}}
      jsonPatches: [{op: add, path: /spec/b, value: 2}]
