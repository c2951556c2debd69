apiVersion: v1
immutable: true
kind: ConfigMap
metadata:
  labels:
    made: here
  name: plain
---
apiVersion: v1
data:
  BARE: ""
  ZONE: '"north"'
  a: b
  quoted: c <d>
  script: |
    Enough text for the base64 of this file
    to take two lines of seventy characters.
kind: ConfigMap
metadata:
  labels:
    made: here
  name: settings-k4fd4d4c4k
---
apiVersion: v1
data:
  notes.txt: |
    RW5vdWdoIHRleHQgZm9yIHRoZSBiYXNlNjQgb2YgdGhpcyBmaWxlCnRvIHRha2UgdHdvIG
    xpbmVzIG9mIHNldmVudHkgY2hhcmFjdGVycy4K
kind: Secret
metadata:
  labels:
    made: here
  name: token-t6tfc9tmm4
type: example.test/token
---
apiVersion: apps/v1
kind: Deployment
metadata:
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
            name: settings-k4fd4d4c4k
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
