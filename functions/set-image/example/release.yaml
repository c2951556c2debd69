apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: jobs
  namespace: shop
spec:
  values:
    image:
      repository: shop/web
      tag: "1.4"
