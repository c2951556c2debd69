kind: Widget
metadata: {name: w}
parts: # {"type":"array","x-kubernetes-patch-merge-key":"id","x-kubernetes-patch-strategy":"merge"}
- {id: a, zone: north}
- {id: b}
