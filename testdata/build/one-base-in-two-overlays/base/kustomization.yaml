resources: [pod.yaml]
configMapGenerator: [{name: settings, literals: [a=b]}]
