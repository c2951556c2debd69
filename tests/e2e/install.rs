//! Installs from a copy of the tracked files, outside the checkout.

use crate::FUNCTIONS;
use crate::support::{Sandbox, project};

#[test]
fn git_and_the_crate_both_install_every_binary() {
    let sandbox = Sandbox::new();
    let (project, version) = (project().display(), env!("CARGO_PKG_VERSION"));
    // The dependencies are built once and kept; unoptimised, as only the packaging is under test.
    let cargo = format!(
        "CARGO_INCREMENTAL=0 CARGO_TARGET_DIR='{}/install' cargo --config 'profile.dev.package.\"*\".opt-level=0'",
        env!("CARGO_TARGET_TMPDIR")
    );
    let script = format!(
        "mkdir source
         git -C '{project}' ls-files -z | tar -C '{project}' --null -T - -c | tar -C source -x
         (cd source && git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm t)
         CARGO_TARGET_DIR=\"$PWD/packaged\" cargo package --locked --no-verify --manifest-path source/Cargo.toml
         tar -xf packaged/package/inlay-{version}.crate
         {cargo} install --debug --locked --root from-crate --path inlay-{version}
         {cargo} install --debug --locked --root from-git --git \"file://$PWD/source\" inlay"
    );
    sandbox.sh(&script).ok();

    for root in ["from-crate", "from-git"] {
        for name in FUNCTIONS {
            assert_eq!(sandbox.sh(&format!("{root}/bin/{name} --version")).ok().stdout, format!("{name} {version}\n"));
        }
        let demo = sandbox.sh(&format!("PATH=\"$PWD/{root}/bin:$PATH\" source/scripts/demo.sh")).ok().stdout;
        let diff = sandbox.sh(&format!("{root}/bin/inlay apply --set tag=1.5 --diff source/examples/shop/manifests"));
        for printed in [demo, diff.ok().stdout] {
            assert!(printed.contains("image: 'shop/web:1.5'   # kpt-set: shop/web:${tag}"), "{printed}");
        }
    }
}

#[test]
fn the_notice_names_each_crate_in_the_binaries() {
    let tree = "cargo tree --locked --edges normal,no-proc-macro --prefix none --format {p}";
    let crates = Sandbox::new().sh(&format!("cd '{}'; {tree}", project().display())).ok().stdout;
    let notice = crate::support::read(project().join("NOTICE"));
    let words: Vec<&str> = notice.split([' ', '\n', ',', '.']).collect();
    let names = crates.lines().skip(1).filter_map(|line| line.split(' ').next());
    assert_eq!(names.filter(|name| !words.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
