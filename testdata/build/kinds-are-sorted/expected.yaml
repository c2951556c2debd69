apiVersion: v1
kind: Namespace
metadata:
  name: a
---
apiVersion: example.test/v1
kind: Namespace
metadata:
  name: a
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: a
---
apiVersion: example.test/v1
kind: Widget
metadata:
  name: a
  namespace: a-b
---
apiVersion: example.test/v1
kind: Widget
metadata:
  name: a
  namespace: a
---
apiVersion: v1
kind: Pod
metadata:
  name: a
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: a
