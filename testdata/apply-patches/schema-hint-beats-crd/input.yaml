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
      to: x
    - name: b
      to: z
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: widgets.example.test
  spec:
    group: example.test
    names: {kind: Widget}
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                routes: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  schemas:
  - {kind: Widget, fields: {spec.routes: {mergeKeys: []}}}
  patches:
  - target: {kind: Widget}
    patch:
      spec:
        routes:
        - {name: b, to: new}
