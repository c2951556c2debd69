apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: batch/v1
  kind: Job
  metadata: {name: jobs}
  spec:
    template:
      spec:
        initContainers:
        - {name: migrate, image: "shop/web:1.4"}
        containers:
        - name: app
          image: shop/web:1.4@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa # pinned
        - name: proxy
          image: shop/web-proxy:3
        volumes:
        - name: assets
          image: {reference: 'shop/web:1.4'}
- apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: web}
  spec:
    values:
      image:
        repository: shop/web
        tag: v1.4
      workers:
      - run: shop/web:1.4
- apiVersion: kustomize.config.k8s.io/v1beta1
  kind: Kustomization
  images:
  - name: shop/web
    newTag: v1.4
  patches:
  - target: {kind: Job}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/image
        value: shop/web:v1.4
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  data: {name: shop/web, digest: "sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"}
