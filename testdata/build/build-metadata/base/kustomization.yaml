resources: [service.yaml]
configMapGenerator: [{name: settings}]
