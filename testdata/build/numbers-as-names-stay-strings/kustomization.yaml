resources: [rbac.yaml]
namespace: "123"
configMapGenerator: [{name: "1", namespace: "2", options: {disableNameSuffixHash: true}}]
