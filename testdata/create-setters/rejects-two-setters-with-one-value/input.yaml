apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  tag: v7
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {tag: v7, other: v8, release: v7}
