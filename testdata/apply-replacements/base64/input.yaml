apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Secret
  metadata:
    name: db
  data:
    url: ZGI6Ly9vbGQvYQ==
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - sourceValue: new
    targets:
    - select: {kind: Secret}
      fieldPaths:
      - data.url
      options: {encoding: base64, delimiter: /, index: 2}
