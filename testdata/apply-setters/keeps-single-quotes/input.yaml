apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
  spec:
    containers:
    - name: web
      image: 'shop/web:1.4'   # kpt-set: shop/web:${tag}
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  data: {tag: "1.5"}
