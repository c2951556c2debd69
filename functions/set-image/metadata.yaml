image: inlay/set-image
description: >-
  Gives container images a new name, tag or digest, also in Helm values, kustomizations and inline patches.
tags:
- mutator
license: Apache-2.0
