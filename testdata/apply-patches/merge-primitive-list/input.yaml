apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
    finalizers:
    - a
    - b # stays
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Pod}
    patch:
      metadata:
        $deleteFromPrimitiveList/finalizers: [a]
        finalizers: [c]
