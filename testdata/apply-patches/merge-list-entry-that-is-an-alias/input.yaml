apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
  spec:
    containers:
    - name: a
      env: &env
      - {name: A, value: a}
    - name: b
      env: *env
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Pod}
    patch:
      spec:
        containers:
        - {name: a, env: [{name: B, value: b}]}
        - {name: b, env: [{name: A, value: c}]}
