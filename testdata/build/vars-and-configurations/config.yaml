varReference: [{kind: Widget, path: spec/values}]
nameReference:
- kind: Service
  fieldSpecs: [{kind: Widget, path: spec/service}]
