apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec: {}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: app
  data:
    app.yaml: |
      # Tuned by hand.
      log: {level: info}
      hosts:
        - a # first
    app.json: '{"log": {"level": "info"}, "n": 1}'
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Widget}
    patch:
      $patch: delete
