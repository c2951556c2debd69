apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
  data:
    app.yaml: |
      tag: v7
    resource: |
      apiVersion: v2
      kind: K
      tag: v7
    ops: |
      - op: add
        path: /tag
        value: v7
    script: |
      echo: v7
    json.yaml: |
      {"tag": "v7"}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {tag: v7}
