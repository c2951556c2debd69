apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  tag: v7
  json: '{"release": {"tag": "old"}, "a": 1}'
  yaml: |
    tag: old # Set by a replacement.
