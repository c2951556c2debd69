apiVersion: inlay.krm/v1
kind: SetImages
metadata:
  name: release
  annotations:
    config.kubernetes.io/local-config: "true"
images:
- name: shop/web
  newTag: "1.5"
