apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: List
  items:
  - {kind: Widget, metadata: {name: removed}}
  - {kind: Widget, metadata: {name: kept}}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  metadata: {name: p}
  patches:
  - target: {kind: List}
    patch:
    - {op: remove, path: /items/0}
    - {op: add, path: /items/-, value: {kind: Widget, metadata: {name: added}}}
    - {op: add, path: /items/-, value: {kind: Widget, metadata: {name: brief}}}
  - {target: {kind: List}, patch: [{op: replace, path: /items/1/metadata/name, value: renamed}]}
  - {target: {name: brief}, patch: {$patch: delete}}
  - {target: {kind: Widget}, patch: [{op: add, path: /found, value: 1}]}
