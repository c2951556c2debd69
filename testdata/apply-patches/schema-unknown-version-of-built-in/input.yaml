apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v2
  kind: Pod
  metadata:
    name: w
  spec:
    containers:
    - name: a
      image: a
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Pod}
    patch:
      spec:
        containers:
        - {name: a, tty: true}
