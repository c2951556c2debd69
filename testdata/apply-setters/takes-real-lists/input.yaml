apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  ports: # kpt-set: ${ports}
  - {port: 1}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplySetters
  setters:
    ports:
    - port: 80
      name: http
