//! After any edit, real SOPS still decrypts every file.

use crate::support::Sandbox;

const SECRET: &str = "\
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: staging # kpt-set: ${namespace}
stringData:
  password: hunter2 # kpt-set: ${namespace}
";
/// Each command, and whether it is allowed under `mac_only_encrypted`.
const EDITS: [(&str, bool); 8] = [
    ("inlay set metadata.namespace live", true),
    ("inlay set metadata.labels.team shop --create", true),
    ("inlay set stringData.user root --create", false),
    ("inlay set stringData.password other", false),
    ("inlay unset stringData", false),
    ("inlay set sops.version 1", false),
    ("inlay apply -c copy.yaml", false),
    ("inlay apply -c move.yaml", false),
];

#[test]
fn every_file_still_decrypts_after_any_edit() {
    let plain = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\n";
    let patch = |operation| format!("{{kind: PatchTransformer, target: {{}}, patch: [{operation}]}}");
    let sandbox = Sandbox::with(&[
        ("app/plain.yaml", plain),
        ("copy.yaml", &patch("{op: copy, from: /stringData/password, path: /metadata/name}")),
        ("move.yaml", &patch("{op: move, from: /metadata/name, path: /stringData/name}")),
        ("one.yaml", SECRET),
        ("two.yaml", &format!("{SECRET}---\n{SECRET}")),
    ]);
    sandbox
        .sh("age-keygen -o key.txt
             export SOPS_AGE_RECIPIENTS=$(age-keygen -y key.txt)
             sops --encrypt one.yaml > app/whole.sops.yaml
             sops --encrypt --output-type json one.yaml > app/whole.sops.json
             sops --encrypt --encrypted-regex '^stringData$' two.yaml > app/part.sops.yaml
             sops --encrypt --encrypted-regex '^stringData$' --mac-only-encrypted one.yaml > app/loose.sops.yaml")
        .ok();
    let fully_covered = ["whole.sops.yaml", "whole.sops.json", "part.sops.yaml"].map(|name| format!("app/{name}"));
    let before = fully_covered.each_ref().map(|name| sandbox.read(name));
    let decrypt =
        "for file in app/*.sops.*; do SOPS_AGE_KEY_FILE=key.txt sops --decrypt $file | grep -q hunter2 || exit 1; done";
    for (edit, is_plain) in EDITS {
        for file in &fully_covered {
            sandbox.sh(&format!("{edit} {file}")).fails_with(&["SOPS"]);
        }
        let on_loose = sandbox.sh(&format!("{edit} app/loose.sops.yaml"));
        if is_plain {
            on_loose.ok()
        } else {
            on_loose.fails_with(&["SOPS"])
        };
        sandbox.sh(decrypt).ok();
    }
    sandbox.sh("inlay apply --set namespace=test app").fails_with(&["SOPS"]);
    sandbox.sh("inlay create-setters --set name=db app").fails_with(&["SOPS"]);
    let wide = sandbox.sh("inlay set metadata.labels.tier db --create app").ok();
    assert!(wide.stderr.contains("its labels and annotations stay as they are"), "{}", wide.stderr);
    sandbox.sh(decrypt).ok();
    assert_eq!(fully_covered.each_ref().map(|name| sandbox.read(name)), before);
    let loose = sandbox.read("app/loose.sops.yaml");
    assert!(loose.contains("name: db") && loose.contains("namespace: live") && loose.contains("team: shop"), "{loose}");
}
