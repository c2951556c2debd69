apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: east}
spec:
  topology:
    classRef: {name: shop}
    version: v1.33.1
    variables:
    - {name: images, value: [dns, cni]}
