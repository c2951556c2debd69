apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: inlay
spec:
  discover:
    fileName: ./inlay.yaml
  generate:
    command: [inlay, argocd]
  parameters:
    static:
    - name: set
      title: Setters
      collectionType: map
    - name: config
      title: Configs to run after inlay.yaml
      collectionType: array
    - name: allow
      title: Hazards to allow
      collectionType: array
