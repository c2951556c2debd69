apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  block: # kpt-set: ${l}
  - a
  flow: [a] # kpt-set: ${l}
  z: 1
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {l: ""}
