resources: [widget.yaml]
