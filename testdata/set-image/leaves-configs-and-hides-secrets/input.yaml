apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: inlay.krm/v1
  kind: SetImages
  metadata: {name: other}
  images: [{name: web, newTag: v1}]
- apiVersion: v1
  kind: Secret
  metadata: {name: values}
  stringData:
    values.yaml: |
      image: web:v1
functionConfig:
  apiVersion: inlay.krm/v1
  kind: SetImages
  images:
  - {name: web, newTag: "${TAG}"}
