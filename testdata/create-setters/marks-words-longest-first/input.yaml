apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: a
  image: nginx-proxy:1.2
  name: nginx
  other: 3
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  metadata:
    name: setters
  data: {app: nginx, image: nginx-proxy, tag: "1.2"}
