apiVersion: builtin
kind: IAMPolicyGenerator
metadata: {name: iam}
cloud: gke
kubernetesService: {name: robot}
serviceAccount: {name: robot, projectId: shop}
