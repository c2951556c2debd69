namePrefix: base-
configMapGenerator:
- {name: merged, literals: [a=old, b=old]}
- {name: replaced, literals: [a=old]}
