apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: "123"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  annotations:
    a: last
  name: web
subjects:
- kind: ServiceAccount
  name: web
  namespace: "123"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "1"
  namespace: "123"
