image: inlay/apply-setters
description: >-
  Sets fields marked with `# kpt-set:` comments, also inside strings that hold YAML.
tags:
- mutator
license: Apache-2.0
