resources: [map.yaml]
replacements:
- sourceValue: "p: q"
  targets: [{select: {kind: ConfigMap}, fieldPaths: [data.yaml.a, data.json.a]}]
- source: {fieldPath: data.own}
  targets:
  - {select: {}, fieldPaths: [data.own, data.later], options: {delimiter: "=", index: 1}}
