//! `inlay render` with an image that is not ours, under real Docker. Nothing is pulled.

use crate::support::external::{config_map, kptfile};
use crate::support::{Sandbox, project};

/// Reports on its sandbox, drops comments and blank lines, and hangs if an item asks it to.
const FUNCTION: &str = r##"
fn main() {
    let input = std::io::read_to_string(std::io::stdin()).unwrap();
    while input.contains("hang") {
        std::thread::park();
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let fact = |name| status.lines().find_map(|line| line.strip_prefix(name)).unwrap().split_whitespace().next().unwrap();
    let devices = std::fs::read_to_string("/proc/net/dev").unwrap();
    eprintln!("user {}, no new privileges {}, network {}", fact("Uid:"), fact("NoNewPrivs:"), devices.contains("eth"));
    for line in input.lines() {
        println!("{}", line.split(" #").next().unwrap().replace("old", "new"));
    }
}
"##;
const RENDER: &str = "inlay render --image-pull-policy Never";

/// An image of this test's own, which goes when the test ends.
struct Image(String);

impl Image {
    fn build(sandbox: &Sandbox) -> Self {
        let image = Self(format!("inlay-test/external:{}", std::process::id()));
        sandbox.write("image/function.rs", FUNCTION);
        sandbox.write(
            "image/Dockerfile",
            "FROM scratch\nCOPY passwd /etc/\nCOPY function /\nENTRYPOINT [\"/function\"]\n",
        );
        let passwd = project().join("integrations/docker/passwd");
        let build = "rustc -C target-feature=+crt-static -C strip=symbols function.rs; docker build --quiet --tag";
        sandbox.sh(&format!("cd image; cp '{}' .; {build} {} .", passwd.display(), image.0)).ok();
        image
    }

    fn containers(&self) -> String {
        format!("docker ps --all --quiet --filter ancestor={}", self.0)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        Sandbox::new().sh(&format!("{} | xargs -r docker rm --force; docker rmi {}", self.containers(), self.0));
    }
}

#[test]
fn an_external_image_runs_in_a_sandbox_loses_nothing_and_is_never_left_running() {
    let text = config_map("a", "\ndata:\n    k:  'old'   # a comment\n");
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &text)]);
    let image = Image::build(&sandbox);
    sandbox.write("pkg/Kptfile", kptfile(&[&format!("image: {}", image.0)]));
    let said = sandbox.sh(&format!("{RENDER} pkg")).ok().stderr;
    assert!(said.contains("user 65534, no new privileges 1, network false"), "{said}");
    assert_eq!(sandbox.read("pkg/a.yaml"), text.replace("old", "new"));

    sandbox.write("pkg/b.yaml", config_map("hang", ""));
    sandbox.sh(&format!("{RENDER} --timeout 5s pkg")).fails_with(&["running inlay-test/external", "timed out"]);
    assert_eq!(sandbox.sh(&image.containers()).ok().stdout, "");

    let running = format!(
        "for _ in $(seq 300); do test -z \"$({})\" || break; sleep 0.2; done",
        image.containers().replace("--all ", "")
    );
    assert_eq!(sandbox.sh(&format!("{RENDER} pkg & {running}; kill $!; wait $! || echo $?")).stdout, "143\n");
    assert_eq!(sandbox.sh(&image.containers()).ok().stdout, "");
}

#[test]
fn a_missing_image_is_an_error_that_names_the_step() {
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&["image: inlay-test/missing:v1"]))]);
    sandbox.sh(&format!("{RENDER} pkg")).fails_with(&[
        "cannot run the image",
        "inlay-test/missing:v1",
        "pipeline.mutators[0]",
    ]);
}
