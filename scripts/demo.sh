#!/usr/bin/env bash
# Runs three functions on examples/shop as kpt would, and shows what each changed. Writes no file.
set -euo pipefail
cd "$(dirname "$0")/../examples/shop"

items=$(for file in manifests/*.yaml; do sed -e '1s/^/- /' -e '2,$s/^./  &/' "$file"; done)

for name in setters patches replacements; do
  edited=$(
    {
      printf 'apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n%s\nfunctionConfig:\n' "$items"
      sed 's/^./  &/' "config/$name.yaml"
    } | "apply-$name" | sed -e '1,/^items:/d' -e '/^functionConfig:/,$d'
  )
  printf '\n== apply-%s, with examples/shop/config/%s.yaml\n' "$name" "$name"
  # diff exits with 1 when the texts differ, as they must.
  { diff -U1 <(echo "$items") <(echo "$edited") || true; } | grep -v -e '^--- ' -e '^+++ '
  items=$edited
done
