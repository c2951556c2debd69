FUNCTIONS := $(notdir $(patsubst %/main.rs,%,$(wildcard functions/*/main.rs)))
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
CARGO_TARGET_DIR ?= target
TARGET ?= $(shell rustc --print host-tuple)
# Images are tagged $(IMAGE_PREFIX)/NAME.
IMAGE_PREFIX ?= inlay
FUZZ_SECONDS ?= 60
SCENARIOS := one-editor repositories reports everyday cluster render defaults values files hosts build overlays review

STATIC := $(CARGO_TARGET_DIR)/static/$(TARGET)/image
# Where .ci/run installs the tools that it needs.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test e2e conformance lint licenses static images bench schema-table fuzz

# Needs Rust and git.
demo:
	cargo build --locked --quiet --bins
	@PATH="$(abspath $(CARGO_TARGET_DIR))/debug:$$PATH" scripts/demo.sh

# Needs only Rust.
test:
	cargo test --locked

# Needs Linux, Docker, git, kpt, kustomize, Helm 4, SOPS, age, patch, pre-commit, actionlint, maturin
# and Python's venv.
e2e: images
	cargo test --locked --test e2e

# Needs ../shared, kpt, kubectl, kustomize, flux, Helm, git and PyYAML.
conformance: static
	cargo test --locked --test conformance
	cargo test --locked --lib -- --ignored conformance
	python3 ../shared/accept.py $(STATIC)
	python3 ../shared/builds.py $(STATIC)
	python3 ../shared/play.py $(STATIC) $(SCENARIOS:%=../shared/scenarios/%.yaml)

# Needs shellcheck and actionlint.
lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --test e2e --test conformance -- -D warnings
	shellcheck .ci/run $$(git ls-files '*.sh')
	actionlint

# Needs cargo-deny.
licenses:
	cargo deny --locked check licenses

# Small binaries that need no libc and no relocation, and have no unwind tables.
# An explicit --target keeps the flags away from proc macros.
static:
	RUSTFLAGS='-C target-feature=+crt-static -C relocation-model=static -C link-arg=-Wl,--no-eh-frame-hdr,-T,tools/no_unwind_tables.ld' \
	  cargo build --locked --profile image --bins --target $(TARGET) --target-dir $(CARGO_TARGET_DIR)/static

# Packages binaries built on this host, so no image is pulled.
images: static
	mkdir -p dist
	for name in $(FUNCTIONS); do \
	  cp $(STATIC)/$$name dist/ && \
	  docker build --quiet --target prebuilt --build-arg BINARY=dist/$$name \
	    --tag $(IMAGE_PREFIX)/$$name:dev --tag $(IMAGE_PREFIX)/$$name:v$(VERSION) . || exit 1; \
	done

# Needs yq, kustomize and GNU time, and for `render` kpt, Docker and `make images`.
# ONLY=NAME runs one section; benches/speed/main.rs lists them.
bench:
	cargo bench --locked --bench speed -- $(ONLY)

# The library embeds the table, so a failed run must not leave it half written.
schema-table:
	cargo run --locked --quiet --example builtin_table ../shared/data/kubernetes-1.37-openapi.json \
	  > $(CARGO_TARGET_DIR)/builtin.txt
	mv $(CARGO_TARGET_DIR)/builtin.txt src/schema/builtin.txt

# Needs a nightly toolchain and cargo-fuzz.
fuzz:
	for name in $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs))); do \
	  cargo +nightly fuzz run $$name -- -max_total_time=$(FUZZ_SECONDS) \
	    $$(test -f fuzz/$$name.dict && echo -dict=fuzz/$$name.dict) || exit 1; \
	done
