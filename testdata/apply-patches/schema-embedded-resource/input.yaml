apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    object:
      apiVersion: v1
      kind: Pod
      metadata:
        name: web
      spec:
        containers:
        - name: a
          image: a
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
      spec:
        object:
          spec:
            containers:
            - {name: a, tty: true}
