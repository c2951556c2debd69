apiVersion: v1
kind: Service
metadata:
  name: top-web
spec:
  ports:
  - port: 80
  selector:
    app: web
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: top-web
spec:
  replicas: 4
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
      serviceAccountName: web
