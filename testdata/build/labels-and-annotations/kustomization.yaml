resources: [web.yaml, service.yaml]
labels:
- pairs: {own: "1"}
- {pairs: {templates: "yes"}, includeTemplates: true}
commonLabels: {selectors: all}
commonAnnotations: {owner: shop}
