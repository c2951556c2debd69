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
  kind: ApplyPatches
  patches:
  - target: {kind: ConfigMap}
    patch:
    - {op: replace, path: /data/app.yaml/log/level, value: debug}
    - {op: add, path: /data/app.yaml/hosts/-, value: b}
    - {op: add, path: /data/app.json/tags, value: [x]}
    - {op: addAll, path: /data/app.json/more/-, value: [x]}
