apiVersion: v1
type: postrenderer/v1
name: inlay
version: 0.2.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: inlay
      args: [apply]
