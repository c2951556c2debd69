resources: [service.yaml, widget.yaml]
namePrefix: p-
configurations: [config.yaml]
vars:
- name: PORT
  objref: {apiVersion: v1, kind: Service, name: web}
  fieldref: {fieldPath: "spec.ports[0].port"}
