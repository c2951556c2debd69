#!/usr/bin/env bash
# The GitHub Action: runs `inlay check`, and writes what `inlay diff` finds to the job's summary.
# The inputs come as variables, so none is ever read as shell code. This must run under macOS's bash 3.2 too.
set -eo pipefail

paths=()
while IFS= read -r path; do
  [[ -z $path ]] || paths+=("$path")
done <<<"$INPUT_PATHS"
# Without a NUL to stop at, `read` takes all the words and then fails.
read -r -d '' -a args <<<"$INPUT_ARGS" || true
read -r -d '' -a check_args <<<"$INPUT_CHECK_ARGS" || true

if ! command -v inlay >/dev/null; then
  cargo install --locked --quiet --bin inlay --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/inlay"
  PATH=$RUNNER_TEMP/inlay/bin:$PATH
  echo "$RUNNER_TEMP/inlay/bin" >>"$GITHUB_PATH"
fi

# Prints the base's name. GitHub merges a pull request into its branch's tip, which may be newer than the event's base.
base_name() {
  local first second
  { read -r first && read -r second; } < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
  if [[ $INPUT_BASE == "$PULL_REQUEST_BASE" && -n $second && $second == "$PULL_REQUEST_HEAD" ]]; then
    echo "$first"
  else
    printf '%s\n' "$INPUT_BASE"
  fi
}

# Prints the commit to compare with. A checkout has only one commit by default, so the base may need a fetch.
base_commit() {
  local name commit depth=()
  name=$(base_name)
  if ! commit=$(git rev-parse --quiet --verify --end-of-options "$name^{commit}"); then
    [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth 1)
    git fetch --quiet --no-tags "${depth[@]}" --end-of-options origin "$name" || return
    commit=$(git rev-parse --verify 'FETCH_HEAD^{commit}') || return
  fi
  # What the base's branch has gained since is not part of this change.
  git merge-base "$commit" HEAD || echo "$commit"
}

status=0
inlay check --output github "${args[@]}" "${check_args[@]}" -- "${paths[@]}" || status=1

# The first push of a branch has a base of only zeros.
if [[ -z ${INPUT_BASE//0/} ]]; then
  echo "There is no base to compare with, so the summary has no diff."
elif base=$(base_commit); then
  # This makes a partial clone fetch the base's version of each changed file.
  git diff --shortstat "$base" HEAD -- >/dev/null || true
  inlay diff --output markdown "${args[@]}" "$base" -- "${paths[@]}" >>"$GITHUB_STEP_SUMMARY" || status=1
else
  echo "::error::The base cannot be fetched. Check out with fetch-depth: 0, or give another base."
  status=1
fi
exit "$status"
