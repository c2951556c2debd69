name: Inlay
description: Checks every kustomize, Flux and Argo CD target, and shows in the job's summary what a change deploys.
inputs:
  paths:
    description: The paths to look at, one on a line. By default it is the whole repository.
    default: ""
  base:
    description: The commit or branch to compare with. An empty one leaves the diff out.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  args:
    description: Flags for both `inlay check` and `inlay diff`, such as --enable-helm. White space separates them.
    default: ""
  check-args:
    description: Flags for `inlay check` alone, such as --strict. White space separates them.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/action.sh"
