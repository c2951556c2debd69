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
const EDITS: [&str; 8] = [
    "inlay apply --set namespace=live app",
    "inlay create-setters --set name=db app",
    "inlay set metadata.labels.team shop --create app",
    "inlay set stringData.user root --create app",
    "inlay set stringData.password other app",
    "inlay unset stringData app",
    "inlay set sops.version 1 app",
    "echo '{kind: ApplyPatches, patches: [{target: {kind: Secret}, patch: [{op: move, from: /metadata/name, path: /stringData/name}]}]}' | inlay apply -c - app || true",
];

#[test]
fn every_file_still_decrypts_after_any_edit() {
    let plain = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\n";
    let sandbox = Sandbox::with(&[
        ("app/plain.yaml", plain),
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
    let sealed = ["whole.sops.yaml", "whole.sops.json", "part.sops.yaml"].map(|name| format!("app/{name}"));
    let before = sealed.each_ref().map(|name| sandbox.read(name));
    for edit in EDITS {
        let told = sandbox.sh(edit).ok().stderr;
        assert!(told.contains("SOPS"), "{edit}: {told}");
        sandbox
            .sh("for file in app/*.sops.*; do SOPS_AGE_KEY_FILE=key.txt sops --decrypt $file | grep -q hunter2; done")
            .ok();
    }
    assert_eq!(sealed.each_ref().map(|name| sandbox.read(name)), before);
    let loose = sandbox.read("app/loose.sops.yaml");
    assert!(loose.contains("name: db") && loose.contains("namespace: live") && loose.contains("team: shop"), "{loose}");
}
