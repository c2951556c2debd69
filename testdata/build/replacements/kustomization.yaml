resources: [web.yaml, map.yaml]
replacements:
- source: {kind: ConfigMap, fieldPath: data.tag}
  targets:
  - select: {kind: Deployment}
    fieldPaths: ["spec.template.spec.containers.[name=app].image"]
    options: {delimiter: ":", index: 1}
  - select: {kind: Deployment}
    fieldPaths: ["metadata.annotations.[example.test/tag]"]
    options: {create: true}
  - select: {kind: ConfigMap}
    fieldPaths: [data.json.release.tag, data.yaml.tag]
