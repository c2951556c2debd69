resources: [web.yaml]
components: [scaled]
namePrefix: top-
