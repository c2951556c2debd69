# Publishes binaries, wheels and multi-arch images for a tag such as v1.2.3.
#
# Repository variables: IMAGE_PREFIX (HOST/PATH, to which /NAME is added) and REGISTRY_USERNAME.
# Repository secret: REGISTRY_PASSWORD.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

env:
  IMAGE_PREFIX: ${{ vars.IMAGE_PREFIX }}
  FUNCTIONS: apply-setters create-setters list-setters apply-patches apply-replacements set-image inlay

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, os: linux, arch: amd64}
          - {runner: ubuntu-24.04-arm, os: linux, arch: arm64}
          - {runner: macos-15, os: darwin, arch: arm64}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check the tag and the settings
        run: |
          grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          : "${IMAGE_PREFIX:?set the repository variable IMAGE_PREFIX}"
      - run: make test
      - if: matrix.os == 'linux'
        run: make images
      - if: matrix.os != 'linux'
        run: |
          cargo build --locked --release --bins
          mkdir dist
          for name in $FUNCTIONS; do cp "target/release/$name" dist/; done
      - name: Pack the binaries
        run: |
          cp LICENSE NOTICE dist/
          tar -C dist -czf "inlay-$GITHUB_REF_NAME-${{ matrix.os }}-${{ matrix.arch }}.tar.gz" .
      # On Linux this builds in a manylinux container, so that the wheel runs with older C libraries too.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels --target-dir target/wheel
          manylinux: auto
      - name: Try the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index wheels/*.whl
          "$RUNNER_TEMP/venv/bin/inlay" build examples/overlays/prod
          cp wheels/*.whl .
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}-${{ matrix.arch }}
          path: |
            inlay-*.tar.gz
            inlay-*.whl
      - name: Push this architecture's images
        if: matrix.os == 'linux'
        env:
          USERNAME: ${{ vars.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login --username "$USERNAME" --password-stdin "${IMAGE_PREFIX%%/*}" <<<"$PASSWORD"
          for name in $FUNCTIONS; do
            image="$IMAGE_PREFIX/$name:$GITHUB_REF_NAME"
            docker tag "$image" "$image-${{ matrix.arch }}"
            docker push "$image-${{ matrix.arch }}"
          done

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - name: Join the architectures under vX.Y.Z and vX.Y
        env:
          USERNAME: ${{ vars.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login --username "$USERNAME" --password-stdin "${IMAGE_PREFIX%%/*}" <<<"$PASSWORD"
          for name in $FUNCTIONS; do
            image="$IMAGE_PREFIX/$name:$GITHUB_REF_NAME"
            docker buildx imagetools create --tag "$image" --tag "${image%.*}" "$image-amd64" "$image-arm64"
          done
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Publish the binaries and the wheels
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum inlay-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes inlay-* SHA256SUMS
