apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: cluster.x-k8s.io/v1beta1
  kind: ClusterClass
  metadata:
    name: c
  spec:
    controlPlane:
      ref: {kind: Widget, name: control}
    workers:
      machineDeployments:
      - class: big-worker
        template:
          infrastructure:
            ref: {kind: Widget, name: worker}
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: control
  spec:
    a: 1
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: worker
  spec:
    a: 1
- apiVersion: example.test/v1
  kind: Widget
  metadata:
    name: other
  spec:
    a: 1
functionConfig:
  apiVersion: inlay.krm/v1
  kind: ApplyPatches
  patches:
  - definitions:
    - selector: {kind: Widget, matchResources: {controlPlane: true}}
      jsonPatches: [{op: add, path: /spec/role, value: control}]
    - selector: {kind: Widget, matchResources: {machineDeploymentClass: {names: ['*-worker']}}}
      jsonPatches: [{op: add, path: /spec/role, value: worker}]
