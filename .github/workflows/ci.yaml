# The checks that need nothing outside the repository. `.ci/run` has the rest.
name: ci

on:
  push:
    branches: ["**"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_INCREMENTAL: "0"

defaults:
  run:
    shell: bash

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Each release of Clippy has new lints, so the toolchain is the one that Cargo.toml names.
      - name: Install Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the linters
        run: |
          micromamba create --yes --quiet --prefix "$RUNNER_TEMP/tools" --override-channels --channel conda-forge \
            actionlint=1.7 shellcheck=0.11 cargo-deny=0.19
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
      - uses: Swatinem/rust-cache@v2
      - run: make lint
      - run: make licenses
      - run: make test
