apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  host: my-shop-eu-west # kpt-set: ${app}-${region}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {region: us}
