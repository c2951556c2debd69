resources: [widget.yaml]
patches:
- patch: |
    kind: Widget
    metadata: {name: w}
    parts: [{id: a, size: 2}]
