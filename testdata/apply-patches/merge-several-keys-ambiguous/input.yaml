apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: v1
  kind: Service
  metadata:
    name: dns
  spec:
    ports:
    - port: 53
      protocol: UDP
    - port: 53
      protocol: SCTP
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - target: {kind: Service}
    patch:
      spec:
        ports:
        - {port: 53, name: a}
