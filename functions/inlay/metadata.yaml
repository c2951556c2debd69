image: inlay/inlay
description: >-
  Runs setters, patches and replacements in one process, chosen by the config's kind.
tags:
- mutator
license: Apache-2.0
