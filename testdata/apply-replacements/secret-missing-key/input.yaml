apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Secret
  metadata:
    name: db
  stringData:
    password: hunter2
    app.yaml: |
      hunter2: [a]
    broken.yaml: "a: [hunter2"
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: a
    targets:
    - select: {kind: Secret}
      fieldPaths:
      - stringData.app\.yaml.hunter
