apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: web
  annotations: {a: first, a: last}
subjects: [{kind: ServiceAccount, name: web}]
