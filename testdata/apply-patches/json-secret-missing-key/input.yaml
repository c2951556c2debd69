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
  kind: ApplyPatches
  patches:
  - target: {kind: Secret}
    patch:
    - {op: remove, path: /stringData/app.yaml/hunter}
