apiVersion: example.test/v1
kind: Widget
metadata:
  name: w
spec:
  service: web
  values: [$(PORT), "port $(PORT)", $$(PORT), $(OTHER)]
