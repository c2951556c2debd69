image: inlay/list-setters
description: >-
  Lists a package's setters with their values, types and counts.
tags:
- viewer
license: Apache-2.0
