apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    args:
    - --dns=a,a.old,a.old.svc
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Widget}
      fieldPaths:
      - spec.args
      options: {prefix: --dns=, pattern: 'a\.(\w+)'}
