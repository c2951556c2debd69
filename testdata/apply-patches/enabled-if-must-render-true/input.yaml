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
  values: {flag: true}
  patches:
  - {target: {kind: Widget}, enabledIf: '{{ .flag }}', patch: {spec: {b: 2}}}
  - {target: {kind: Widget}, enabledIf: 'yes', patch: {spec: {c: 3}}}
