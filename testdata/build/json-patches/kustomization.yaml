resources: [web.yaml]
patches:
- target: {kind: Deployment, name: "w.*"}
  patch: |
    - {op: test, path: /spec/replicas, value: 1}
    - {op: add, path: /metadata/annotations/a~1b, value: 1}
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --verbose}
    - {op: remove, path: /spec/template/spec/containers/-1}
    - {op: move, from: /spec/replicas, path: /spec/minReadySeconds}
patchesJson6902:
- target: {name: web}
  patch: '[{"op": "copy", "from": "/metadata/name", "path": "/spec/copied"}]'
