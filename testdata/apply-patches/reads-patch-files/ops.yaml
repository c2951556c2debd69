- op: add
  path: /spec/hostname
  value: a
