//! `inlay render` and real kpt leave out the same files for a `.krmignore`.

use crate::support::Sandbox;

const FILES: &str =
    "a.yaml b.yaml x/a.yaml x/b.yml x/y/a.yaml x/y/z/b.yaml y/x/a.yaml .h/a.yaml #a.yaml é.yaml {a,b}.yaml";
const KPTFILE: &str =
    "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline: {validators: [{exec: tee sent}]}\n";

#[test]
fn render_reads_the_files_that_kpt_reads() {
    let cases = "x/*.yaml|x/y/|/x/y|/x/*|**/a.yaml|x/**|x/**/b.yaml|!a.yaml\na.yaml|*.yaml\n!/x/*|x\n!x/a.yaml|*\n!*/\n!a.yaml|\
        \\#a.yaml|  a.yaml  |a.yaml\r\nb.yaml\r\n|[!a].yaml|[^a].yaml|[a-].yaml|[|?.yaml|{a,b}.yaml|./a.yaml|.*";
    for rules in cases.split('|') {
        let [theirs, ours] = ["kpt fn", "inlay"].map(|program| {
            let sandbox = Sandbox::with(&[("p/Kptfile", KPTFILE), ("p/.krmignore", rules)]);
            for (number, file) in FILES.split(' ').enumerate() {
                sandbox
                    .write(format!("p/{file}"), format!("apiVersion: v1\nkind: K\nmetadata:\n  name: file{number}\n"));
            }
            let render = format!("{program} render --allow-exec --image-pull-policy Never p >&2");
            sandbox.sh(&format!("{render}; grep -o 'name: file[0-9]*' sent | sort")).ok().stdout
        });
        assert_eq!(ours, theirs, "{rules:?}");
    }
}
