apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 1 # kpt-set: ${n}
    image: one:1 # kpt-set: ${image}:${n}
- apiVersion: v1
  kind: ConfigMap
  metadata: {name: b}
  data:
    replicas: "1" # kpt-set: ${n}
    image: two:1 # kpt-set: ${image}:${n}
- apiVersion: v1
  kind: Secret
  metadata: {name: c}
  stringData:
    replicas: x # kpt-set: ${n}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: values}
  data: {n: "7"}
