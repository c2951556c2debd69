resources: [web.yaml]
generatorOptions:
  labels: {made: here}
configMapGenerator:
- name: settings
  literals: [a=b, 'quoted="c <d>"']
  envs: [app.env]
  files: [script=notes.txt]
- name: plain
  options: {disableNameSuffixHash: true, immutable: true}
secretGenerator:
- name: token
  type: example.test/token
  files: [notes.txt]
