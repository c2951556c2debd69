apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    name: a
  pipeline:
    mutators:
    - image: inlay/apply-setters:dev
      configMap: {tag: v1, unused: x}
    - image: inlay/apply-setters:dev
      configPath: setters.yaml
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
    annotations:
      internal.config.kubernetes.io/path: setters.yaml
  data: {tag: v8}
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  tag: v7 # kpt-set: ${tag}
