//! Installs from a copy of the tracked files, outside the checkout.

use crate::FUNCTIONS;
use crate::support::{Sandbox, project};

#[test]
fn git_the_crate_and_the_wheel_install_working_binaries() {
    let sandbox = Sandbox::new();
    let (project, version) = (project().display(), env!("CARGO_PKG_VERSION"));
    // The dependencies are built once and kept; unoptimised, as only the packaging is under test.
    let target = format!("{}/install", env!("CARGO_TARGET_TMPDIR"));
    let config = "--config 'profile.dev.package.\"*\".opt-level=0'";
    // The wheel is made in the crate's folder right after its installation, so that the library is not built again.
    let script = format!(
        "mkdir source
         git -C '{project}' ls-files -z | tar -C '{project}' --null -T - -c | tar -C source -x
         (cd source && git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm t)
         CARGO_TARGET_DIR=\"$PWD/packaged\" cargo package --locked --no-verify --manifest-path source/Cargo.toml
         tar -xf packaged/package/inlay-{version}.crate
         export CARGO_INCREMENTAL=0 CARGO_TARGET_DIR='{target}'
         cargo {config} install --debug --locked --root from-crate --path inlay-{version}
         (cd inlay-{version} && maturin build {config} --profile dev --out ../wheels)
         python3 -m venv from-wheel && from-wheel/bin/pip install --no-index wheels/inlay-{version}-py3-none-*.whl
         cargo {config} install --debug --locked --root from-git --git \"file://$PWD/source\" inlay"
    );
    sandbox.sh(&script).ok();

    // pipx and uvx run the script that has the package's name, and that the package's record lists.
    let record = sandbox.sh("from-wheel/bin/pip show --files inlay").ok().stdout;
    let scripts: Vec<&str> =
        record.lines().filter_map(|line| line.rsplit_once("/bin/")).map(|(_, name)| name).collect();
    assert_eq!(scripts, ["inlay"], "{record}");
    for root in ["from-crate", "from-git", "from-wheel"] {
        let inlay =
            |line: &str| sandbox.sh(&format!("cd source/examples/overlays; ../../../{root}/bin/inlay {line}")).ok();
        assert_eq!(inlay("--version").stdout, format!("inlay {version}\n"));
        assert!(inlay("set-image shop/web:9.9 base").stderr.contains("changed 1 document"));
        assert!(inlay("why spec.replicas prod").stdout.contains("prod/scale.yaml:"));
        assert!(inlay("diff").stdout.contains("shop/web:9.9"));
        sandbox.sh("git -C source checkout -q .").ok();
    }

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
    let tree = "cargo tree --locked --edges normal,no-proc-macro --prefix none --format {p} \
                --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu --target aarch64-apple-darwin";
    let crates = Sandbox::new().sh(&format!("cd '{}'; {tree}", project().display())).ok().stdout;
    let notice = crate::support::read(project().join("NOTICE"));
    let words: Vec<&str> = notice.split([' ', '\n', ',', '.']).collect();
    let names = crates.lines().filter_map(|line| line.split(' ').next()).filter(|name| !["", "inlay"].contains(name));
    assert_eq!(names.filter(|name| !words.contains(name)).collect::<Vec<_>>(), [""; 0]);
}
