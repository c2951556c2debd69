apiVersion: inlay.krm/v1
kind: ApplyPatches
metadata:
  name: regions
  annotations:
    config.kubernetes.io/local-config: "true"
variables:
- name: regions
  required: true
  schema:
    openAPIV3Schema: {type: array, items: {type: string}}
values:
  regions: [] # kpt-set: ${regions}
patches:
- target: {kind: Deployment}
  enabledIf: '{{ if .regions }}true{{ end }}'
  patch:
  # kpt renders in place, so start from the base list each time.
  - op: replace
    path: /spec/template/spec/containers/[name=web]/args
    value: [--port=8080]
  - op: addAll
    path: /spec/template/spec/containers/[name=web]/args/-
    valueFrom:
      template: |
        {{- range .regions }}
        - --region={{ . }}
        {{- end }}
