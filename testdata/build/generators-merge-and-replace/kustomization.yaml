resources: [base]
configMapGenerator:
- {name: merged, behavior: merge, literals: [b=new]}
- {name: replaced, behavior: replace, literals: [b=new]}
