apiVersion: v1
kind: Service
metadata:
  annotations:
    owner: shop
  labels:
    own: "1"
    selectors: all
    templates: "yes"
  name: web
spec:
  ports:
  - port: 80
  selector:
    app: web
    selectors: all
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    owner: shop
  labels:
    own: "1"
    selectors: all
    templates: "yes"
  name: web
spec:
  replicas: 1
  selector:
    matchLabels:
      app: web
      selectors: all
  template:
    metadata:
      annotations:
        owner: shop
      labels:
        app: web
        selectors: all
        templates: "yes"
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
