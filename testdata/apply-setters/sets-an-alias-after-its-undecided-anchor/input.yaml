apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  a: &x p-q-r # kpt-set: ${a}-${z}
  b: *x # kpt-set: ${b}
  z: r # kpt-set: ${z}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {a: s, b: p-q-r}
