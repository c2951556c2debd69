apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    containers:
    - name: a
      image: a
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  schemas:
  - {kind: Widget, fields: {spec: {type: PodSpec}}}
  patches:
  - target: {kind: Widget}
    patch:
      spec:
        containers:
        - {name: a, tty: true}
