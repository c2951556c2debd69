apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: web
  spec:
    volumes:
    - name: a
      emptyDir: {}
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Pod}
    patch:
      spec:
        volumes:
        - {name: a, $retainKeys: [name, secret], secret: {secretName: s}}
