apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    routes:
    - name: a
      routes:
      - name: b
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  schemas:
  - openapi:
      components:
        schemas:
          Widget:
            x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]
            properties:
              spec: {$ref: '#/components/schemas/Node'}
          Node:
            properties:
              routes: {x-kubernetes-patch-merge-key: name, items: {$ref: '#/components/schemas/Node'}}
  patches:
  - target: {kind: Widget}
    patch:
      spec:
        routes:
        - {name: a, routes: [{name: c}]}
