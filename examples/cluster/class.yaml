apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: shop}
spec:
  infrastructure:
    templateRef: {apiVersion: infra.example/v1, kind: NetTemplate, name: net}
  controlPlane:
    templateRef: {apiVersion: plane.example/v1, kind: PlaneTemplate, name: plane}
  variables:
  - name: images
    required: false
    schema:
      openAPIV3Schema: {type: array, items: {type: string}, maxItems: 2}
  patches:
  - name: images
    definitions:
    - selector: {apiVersion: plane.example/v1, kind: PlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/images/-
        valueFrom: {variable: images}
