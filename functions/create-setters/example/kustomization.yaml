apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment.yaml
patches:
- target: {kind: Deployment}
  patch: |-
    - op: add
      path: /spec/replicas
      value: 3
