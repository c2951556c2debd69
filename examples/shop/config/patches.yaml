apiVersion: inlay.krm/v1
kind: ApplyPatches
metadata:
  name: patches
patches:
  - target: {kind: Deployment}
    patch:
      - op: addAll
        path: /spec/template/spec/containers/[name=web]/args/-
        value: [--log=json, --metrics]
