apiVersion: v1
data:
  a: old
  b: new
kind: ConfigMap
metadata:
  name: base-merged-69mtcdb7g2
---
apiVersion: v1
data:
  b: new
kind: ConfigMap
metadata:
  name: base-replaced-f5bkbh8f7m
