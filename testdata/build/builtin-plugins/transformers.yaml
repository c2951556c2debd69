apiVersion: builtin
kind: NamespaceTransformer
metadata: {name: fill, namespace: shop}
unsetOnly: true
setRoleBindingSubjects: allServiceAccounts
---
apiVersion: builtin
kind: PrefixSuffixTransformer
metadata: {name: affixes}
prefix: a-
suffix: -z
fieldSpecs: [{kind: ClusterRole, path: metadata/name}]
---
apiVersion: builtin
kind: ValueAddTransformer
metadata: {name: value}
value: shop
targets: [{selector: {name: robot}, fieldPath: metadata/labels/team}]
