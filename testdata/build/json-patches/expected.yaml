apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    a/b: "1"
  name: web
spec:
  copied: web
  minReadySeconds: 1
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
        - --verbose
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
      initContainers:
      - image: registry.example.test:5000/shop/migrate:1
        name: migrate
      serviceAccountName: web
