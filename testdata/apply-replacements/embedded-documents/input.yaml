apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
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
  kind: ApplyReplacements
  replacements:
  - sourceValue: debug
    targets:
    - select: {kind: ConfigMap}
      fieldPaths:
      - data.app\.yaml.log.level
      - data.[app.json].log.level
