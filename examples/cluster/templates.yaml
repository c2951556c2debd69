apiVersion: infra.example/v1
kind: NetTemplate
metadata: {name: net}
spec: {template: {spec: {region: north}}}
---
apiVersion: plane.example/v1
kind: PlaneTemplate
metadata: {name: plane}
spec: {template: {spec: {images: [pause]}}}
