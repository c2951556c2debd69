apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [service.yaml]
patchesStrategicMerge:
- |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec: {replicas: 4}
