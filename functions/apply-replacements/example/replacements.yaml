apiVersion: inlay.krm/v1
kind: ApplyReplacements
metadata:
  name: namespace
  annotations:
    config.kubernetes.io/local-config: "true"
replacements:
- source: {kind: Deployment, name: web, fieldPath: metadata.namespace}
  targets:
  - select: {kind: Deployment}
    fieldPaths:
    - spec.template.spec.containers.[name=web].args
    options: {prefix: --leader-election-namespace=}
