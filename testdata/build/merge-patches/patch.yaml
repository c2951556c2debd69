apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: null
  selector: {$patch: replace, matchLabels: {tier: front}}
  template:
    spec:
      initContainers: [{name: migrate, $patch: delete}]
      containers:
      - {name: proxy, tty: true}
      - name: app
        args: [--port=81]
        ports: [{containerPort: 53, protocol: TCP, name: dns}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
$patch: delete
