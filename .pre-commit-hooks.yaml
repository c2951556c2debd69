# Give the configs and folders as `args`. Inlay gets whole folders, not the staged files, because a
# replacement's source may be in a file that has not changed. `files` says which changes start a
# hook; it goes by name, since pre-commit knows no type for a Kptfile.
- id: inlay
  name: inlay apply
  description: Applies setters, patches and replacements to files in place.
  language: rust
  entry: inlay apply
  pass_filenames: false
  files: &read '(?i:\.(ya?ml|json))$|(^|/)(Kptfile|Kustomization|\.krmignore)$'
- id: inlay-check
  name: inlay apply --check
  description: Fails, and shows a diff, if applying would change a file.
  language: rust
  entry: inlay apply --check --diff
  pass_filenames: false
  files: *read
# A build may read a file of any name, and a deleted file may break one, so this hook runs on every commit.
- id: inlay-check-targets
  name: inlay check
  description: Builds every kustomize, Flux and Argo CD target, and fails if one has an error.
  language: rust
  entry: inlay check
  pass_filenames: false
  always_run: true
