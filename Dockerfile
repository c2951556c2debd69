# The image of any one function: a static binary on scratch.
#
# From source:           docker build --build-arg FUNCTION=apply-setters --tag inlay/apply-setters:dev .
# From a static binary:  docker build --target prebuilt --build-arg BINARY=dist/apply-setters ...
ARG BUILDER=rust:1.95

FROM scratch AS base
# kpt and kustomize ask for the user by name, which Docker looks up here.
COPY integrations/docker/passwd /etc/passwd
COPY LICENSE NOTICE /
USER nobody
ENTRYPOINT ["/function"]

# Docker's legacy builder runs every stage up to its target. So this one stands before the stage
# that pulls an image, and has a stand-in to copy when the build is from source.
FROM base AS prebuilt
ARG BINARY=LICENSE
COPY ${BINARY} /function

FROM ${BUILDER} AS build
WORKDIR /src
COPY . .
ARG FUNCTION=inlay
RUN target="$(rustc --print host-tuple)" \
 && RUSTFLAGS='-C target-feature=+crt-static -C relocation-model=static -C link-arg=-Wl,--no-eh-frame-hdr,-T,tools/no_unwind_tables.ld' \
    cargo build --locked --profile image --bin "$FUNCTION" --target "$target" \
 && cp "target/$target/image/$FUNCTION" /function

FROM base
COPY --from=build /function /function
