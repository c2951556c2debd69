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
      containers:
        - name: web
          image: 'shop/web:1.4'   # built by CI
          args:
            - --port=8080         # the Service uses this too
          resources:
            limits: {memory: 256Mi}
