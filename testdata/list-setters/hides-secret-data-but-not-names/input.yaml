apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Secret
  metadata:
    name: a
    namespace: shop # kpt-set: ${namespace}
  stringData:
    password: old # kpt-set: ${password}
