apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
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
        image: mirror/web@sha256:def
        name: app
        ports:
        - containerPort: 53
          protocol: UDP
        - containerPort: 53
          protocol: TCP
      - image: shop/proxy:2
        name: proxy
      initContainers:
      - image: registry.example.test:5000/shop/migrate:v3
        name: migrate
      serviceAccountName: web
