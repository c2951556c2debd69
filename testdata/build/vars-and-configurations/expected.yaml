apiVersion: v1
kind: Service
metadata:
  name: p-web
spec:
  ports:
  - port: 80
  selector:
    app: web
---
apiVersion: example.test/v1
kind: Widget
metadata:
  name: p-w
spec:
  service: p-web
  values:
  - 80
  - port 80
  - $(PORT)
  - $(OTHER)
