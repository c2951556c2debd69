apiVersion: inlay.krm/v1
kind: Pipeline
metadata:
  name: release
  annotations:
    config.kubernetes.io/local-config: "true"
steps:
- kind: ApplySetters
  setters: {tag: "1.5"}
- kind: ApplyPatches
  patches:
  - target: {kind: Deployment}
    patch:
      spec:
        replicas: 3
