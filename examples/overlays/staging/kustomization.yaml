apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: staging
resources:
  - ../base
images:
  - name: shop/web
    newTag: "1.5"   # under test
