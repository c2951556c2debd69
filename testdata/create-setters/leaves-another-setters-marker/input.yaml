apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  image: web:v7 # kpt-set: ${image}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {tag: v7}
