//! `--diff`, as `git apply` and GNU `patch` take it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::Sandbox;

const OLD: &str = "kind: K\nmetadata: {name: a}\ntag: old # kpt-set: ${tag}\n";
const DELETE: &str = "kind: ApplyPatches\npatches:\n- target: {name: gone}\n  patch: {$patch: delete}\n";
const NAMES: [&[u8]; 10] = [
    b"a.yaml",
    b"a b.yaml",
    b" a  .yaml",
    "é 😀.yaml".as_bytes(),
    b"a \"b\"\tc.yaml",
    b"it's.yaml",
    b"back\\slash.yaml",
    b"two\nlines.yaml",
    b"latin\xe9.yaml",
    b"a folder /-a.yaml",
];

/// Makes a diff of `path` in the folder `from`, and applies it in the folder `to`. Gives stderr.
fn round_trip(from: &str, path: &str, to: &str) -> String {
    let texts = [OLD.into(), OLD.trim_end().into(), OLD.replace('\n', "\r\n"), format!("\u{feff}{OLD}")];
    let file = |name| std::path::Path::new("top/p").join(OsStr::from_bytes(name));
    let files = || NAMES.map(file).into_iter().zip(texts.iter().cycle());
    let outcomes = ["git apply", "patch -p1 --batch"].map(|program| {
        let sandbox = Sandbox::with(&[("delete.yaml", DELETE), ("top/other/deep/keep", "")]);
        files().for_each(|(name, text)| sandbox.write(name, text));
        for gone in ["top/p/gone too.yaml", "top/p/\"gone\".yaml"] {
            sandbox.write(gone, "kind: K\nmetadata: {name: gone}\n");
        }
        let inlay = format!("inlay apply --set tag=new -c $root/delete.yaml --diff {path} > $root/diff");
        let script = format!("root=$PWD; git init -q top; ln -s p top/link; cd {from}; {inlay}; cd $root/{to}");
        let outcome = sandbox.sh(&format!("{script}; {program} < $root/diff; ! ls $root/top/p | grep gone")).ok();
        files().for_each(|(name, text)| assert_eq!(sandbox.read(name), text.replace("old", "new"), "{program}"));
        outcome.stderr
    });
    outcomes.concat()
}

#[test]
fn a_diff_applies_where_it_was_made() {
    for (folder, path) in [("top", "p"), ("top", "$PWD/p"), ("top", "p/../p"), ("top", "link"), ("top/p", ".")] {
        assert!(!round_trip(folder, path, folder).contains("note:"));
    }
    round_trip(".", "top", ".");
}

#[test]
fn a_diff_of_files_elsewhere_applies_at_the_top_of_their_work_tree() {
    assert!(round_trip("top/other/deep", "../../p", "top").contains("/top\"\n"));
}

#[test]
fn a_diff_with_hidden_values_is_refused_and_the_plain_one_applies() {
    for old in ["kind: Secret\nmetadata:\n  name: a\n", "kind: Secret\nstringData:\n  a: old\n"] {
        for program in ["git apply", "patch -p1 --batch"] {
            let sandbox = Sandbox::with(&[("a.yaml", old)]);
            let set = "inlay set --create stringData.a sesame a.yaml --diff";
            sandbox.sh(&format!("{set} --check > diff")).fails_with(&["would change"]);
            assert_ne!(sandbox.sh(&format!("{program} < diff")).status, Some(0));
            assert_eq!(sandbox.read("a.yaml"), old);
            sandbox.sh(&format!("{set} | {program}; grep sesame a.yaml")).ok();
        }
    }
}
