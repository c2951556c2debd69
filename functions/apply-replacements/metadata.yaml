image: inlay/apply-replacements
description: >-
  Copies values between fields, or into parts of them such as `--key=value` arguments.
tags:
- mutator
license: Apache-2.0
