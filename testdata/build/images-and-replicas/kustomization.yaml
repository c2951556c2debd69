resources: [web.yaml]
replicas: [{name: web, count: 3}]
images:
- {name: shop/web, newName: mirror/web, digest: "sha256:def"}
- {name: shop/proxy, newTag: "2"}
- {name: "registry.example.test:5000/shop/.*", newTag: v3}
