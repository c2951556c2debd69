image: inlay/create-setters
description: >-
  Marks the fields that hold given values with `# kpt-set:` comments, also inside strings that hold YAML.
tags:
- mutator
license: Apache-2.0
