resources: [web.yaml, rbac.yaml]
namespace: shop
namePrefix: prod-
nameSuffix: -v2
