apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: east-settings-4h2mbtbbt6
---
apiVersion: v1
data:
  a: b
kind: ConfigMap
metadata:
  name: west-settings-4h2mbtbbt6
---
apiVersion: v1
kind: Pod
metadata:
  name: east-web
spec:
  volumes:
  - configMap:
      name: east-settings-4h2mbtbbt6
    name: v
---
apiVersion: v1
kind: Pod
metadata:
  name: west-web
spec:
  volumes:
  - configMap:
      name: west-settings-4h2mbtbbt6
    name: v
