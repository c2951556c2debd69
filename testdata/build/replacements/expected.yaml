apiVersion: v1
data:
  json: '{"a":1,"release":{"tag":"v7"}}'
  tag: v7
  yaml: 'tag: v7 # Set by a replacement.'
kind: ConfigMap
metadata:
  name: settings
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    example.test/tag: v7
  name: web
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
        image: shop/web:v7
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
