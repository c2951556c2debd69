resources: [widget.yaml]
openapi: {path: schema.yaml}
patches: [{path: patch.yaml}]
