apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      tier: front
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: shop/proxy:1@sha256:abc
        name: proxy
        tty: true
      - args:
        - --port=81
        envFrom:
        - configMapRef:
            name: settings
        image: shop/web:1
        name: app
        ports:
        - containerPort: 53
          protocol: UDP
        - containerPort: 53
          name: dns
          protocol: TCP
      initContainers: []
      serviceAccountName: web
