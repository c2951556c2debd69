apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  quoted: "x" # kpt-set: "${a}"
  noted: x # kpt-set: ${a} # why
  meant: "x #1" # kpt-set: ${a} #1
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {a: z}
