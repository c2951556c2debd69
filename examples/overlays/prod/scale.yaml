apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3   # one for each zone
