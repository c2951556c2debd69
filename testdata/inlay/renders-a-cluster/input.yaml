apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: cluster.x-k8s.io/v1beta2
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
        openAPIV3Schema: {type: array, items: {type: string}}
    patches:
    - name: images
      definitions:
      - selector: {apiVersion: plane.example/v1, kind: PlaneTemplate, matchResources: {controlPlane: true}}
        jsonPatches:
        - op: add
          path: /spec/template/spec/images/-
          valueFrom: {variable: 'images[1]'}
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata: {name: east}
  spec:
    topology:
      classRef: {name: shop}
      version: v1.33.1
      variables:
      - {name: images, value: [dns, cni]}
- apiVersion: infra.example/v1
  kind: NetTemplate
  metadata: {name: net}
  spec: {template: {spec: {region: north}}}
- apiVersion: plane.example/v1
  kind: PlaneTemplate
  metadata: {name: plane}
  spec: {template: {spec: {images: [pause]}}}
functionConfig:
  kind: RenderCluster
