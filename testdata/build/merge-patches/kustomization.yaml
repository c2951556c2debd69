resources: [web.yaml, service.yaml]
patches: [{path: patch.yaml}]
