sourceValue: one
targets:
- select: {kind: Widget}
  fieldPaths: [spec.a]
