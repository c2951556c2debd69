apiVersion: v1
kind: ServiceAccount
metadata:
  name: prod-web-v2
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: prod-web-v2
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: prod-web-v2
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: prod-web-v2
subjects:
- kind: ServiceAccount
  name: prod-web-v2
  namespace: shop
- kind: ServiceAccount
  name: default
  namespace: shop
- kind: ServiceAccount
  name: outsider
  namespace: other
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: prod-web-v2
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - args:
        - --port=80
        envFrom:
        - configMapRef:
            name: settings
        image: shop/web:1
        name: app
        ports:
        - containerPort: 53
          protocol: UDP
        - containerPort: 53
          protocol: TCP
      - image: shop/proxy:1@sha256:abc
        name: proxy
      initContainers:
      - image: registry.example.test:5000/shop/migrate:1
        name: migrate
      serviceAccountName: prod-web-v2
