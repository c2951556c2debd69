apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: web
      initContainers:
      - {name: migrate, image: "registry.example.test:5000/shop/migrate:1"}
      containers:
      - name: app
        image: shop/web:1
        args: [--port=80]
        envFrom:
        - configMapRef: {name: settings}
        ports:
        - {containerPort: 53, protocol: UDP}
        - {containerPort: 53, protocol: TCP}
      - name: proxy
        image: shop/proxy:1@sha256:abc
