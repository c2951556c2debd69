- source: {kind: Widget, fieldPath: spec.a}
  targets:
  - select: {kind: Widget}
    fieldPaths:
    - spec.b
