apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: inlay
spec:
  discover:
    fileName: ./inlay.yaml
  generate:
    command: [inlay, apply, --config, inlay.yaml, --stdout, .]
