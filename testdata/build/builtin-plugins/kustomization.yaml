resources: [rbac.yaml]
generators: [generator.yaml]
transformers: [transformers.yaml]
