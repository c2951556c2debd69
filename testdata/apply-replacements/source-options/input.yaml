apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: w
  spec:
    args: [--a=1, --ns=shop/x]
    tag: web:1.10
    coded: c2hvcA==
    doc: |
      host: db
    empty: ""
    nothing: null
    map: {a: 1}
- apiVersion: example.test/v1
  kind: Gadget
  metadata:
    name: g
  spec:
    kept: old
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyReplacements
  replacements:
  - source: {kind: Widget, fieldPath: spec.args, options: {prefix: --ns=, delimiter: /}}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.prefix
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.tag, options: {pattern: ':(.*)'}}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.pattern
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.coded, options: {encoding: base64}}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.decoded
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.doc.host}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.embedded
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.args.-}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.last
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.empty}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.empty
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.nothing}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.nothing
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.map}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.map
      options: {create: true}
  - source: {kind: Widget, fieldPath: spec.gone, options: {optional: true}}
    targets:
    - select: {kind: Gadget}
      fieldPaths:
      - spec.kept
      options: {create: true}
