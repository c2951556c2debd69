definitions:
  Widget:
    x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]
    properties:
      spec: {$ref: "#/definitions/Spec"}
  Spec:
    properties:
      parts: {type: array, items: {type: object}, x-kubernetes-patch-merge-key: id, x-kubernetes-patch-strategy: merge}
