apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    labels:
      size: x # kpt-set: ${n}
  spec:
    replicas: "1" # kpt-set: ${n}
    strategy:
      rollingUpdate:
        maxSurge: 25% # kpt-set: ${n}
        maxUnavailable: 1 # kpt-set: ${n}%
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {n: "3"}
