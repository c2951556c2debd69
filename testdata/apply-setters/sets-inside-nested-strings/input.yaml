apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a
  data:
    app.yaml: |
      inner: |
        size:   1 # kpt-set: ${n}
      quoted: "size: 1 # kpt-set: ${n}\n"
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {n: "2"}
