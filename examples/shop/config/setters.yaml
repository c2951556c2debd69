apiVersion: inlay.krm/v1
kind: ApplySetters
metadata:
  name: setters
setters:
  tag: "1.5"
  replicas: 3
