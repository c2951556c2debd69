apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  subdomain: b # from a file
