apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  n: 3 # kpt-set: ${n}
  ok: true # kpt-set: ${ok}
  ratio: 1.5 # kpt-set: ${ratio}
  env: [dev, stage] # kpt-set: ${env}
  image: web:v7 # kpt-set: ${image}:${tag}
  patch: |
    tag: v7 # kpt-set: ${tag}
