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
  - openapi:
      definitions:
        Widget:
          x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]
          properties:
            spec: {$ref: '#/definitions/io.k8s.api.core.v1.PodSpec'}
  patches:
  - target: {kind: Widget}
    patch:
      spec:
        containers:
        - {name: a, tty: true}
