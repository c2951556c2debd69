apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    iam.gke.io/gcp-service-account: robot@shop.iam.gserviceaccount.com
  labels:
    team: shop
  name: robot
  namespace: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: a-web-z
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: web
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: a-web-z
subjects:
- kind: ServiceAccount
  name: web
  namespace: shop
- kind: ServiceAccount
  name: default
  namespace: shop
- kind: ServiceAccount
  name: outsider
  namespace: other
