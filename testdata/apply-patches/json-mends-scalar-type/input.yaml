apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
    annotations:
      example.test/owner: shop
  spec:
    containers:
    # The shop itself.
    - name: app
      image: 'shop/web:1.4' # pinned
      args:
      - --v=1
      - "--ns=old"
      env:
      - name: A
        value: a

      - name: B # goes with B
        value: b
    - name: app-proxy
      image: proxy:2
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Pod}
    patch:
    - {op: add, path: /metadata/annotations/n, value: 3}
