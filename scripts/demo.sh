#!/usr/bin/env bash
# Shows the README's examples on a scratch copy of examples/, so no file of the project changes.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/../examples/." "$scratch"

# Prints a comment and a command, and runs the command.
show() {
  printf '\n# %s\n$ %s\n' "$1" "${*:2}"
  "${@:2}" 2>&1
}

cd "$scratch/overlays"
git init --quiet
git add .
git -c user.name=demo -c user.email=demo@example.test -c commit.gpgsign=false commit --quiet --no-verify --message start

echo "examples/overlays has a base, and the overlays staging and prod."
show "Bump the image in the base." inlay set-image shop/web:1.6 base
show "Scale production only." inlay set spec.replicas 5 --in prod
show "Only those two values changed." git --no-pager diff --unified=0
show "Why does production have that value?" inlay why spec.replicas prod
show "What would the edits deploy? Staging pins its own image, so it is not listed." inlay diff

cd "$scratch"
show "Setters also reach into an inline patch." inlay apply --set tag=1.5 --set replicas=3 --diff shop/manifests
