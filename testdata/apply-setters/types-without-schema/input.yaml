apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  quoted: "1" # kpt-set: ${n}
  number: 1 # kpt-set: ${version}
  word: COUNT # kpt-set: ${n}
  version: x # kpt-set: ${version}
  zeros: x # kpt-set: ${id}
  country: x # kpt-set: ${country}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {n: "3", version: "1.10", id: "007", country: "no"}
