image: inlay/apply-patches
description: >-
  Applies JSON patches and strategic merge patches, with variables and templates.
tags:
- mutator
license: Apache-2.0
