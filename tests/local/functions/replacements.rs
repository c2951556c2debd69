//! Replacements through the binaries. The tests that need no process are in `src/functions/replacements/tests`.

use crate::support::Sandbox;

#[test]
fn explain_hides_a_text_with_a_secret_in_it() {
    let input = "{kind: Target, x: a}\n---\n{kind: Source, metadata: {name: db}}\n---\n\
        {kind: Secret, metadata: {name: db}, stringData: {password: tr0ub4dor}}\n";
    let sources =
        "sources: {a: {kind: Secret, fieldPath: stringData.password}, b: {kind: Source}}, format: '${a}@${b}'";
    for source in [sources, "source: {kind: Secret, fieldPath: 'stringData.*', options: {join: ','}}"] {
        let targets = "targets: [{select: {kind: Target}, fieldPaths: [x]}]";
        let config = format!("kind: ApplyReplacements\nreplacements: [{{{source}, {targets}}}]\n");
        let sandbox = Sandbox::with(&[("in.yaml", input), ("c.yaml", &config)]);
        let outcome = sandbox.sh("inlay apply --explain -c c.yaml < in.yaml").ok();
        assert!(outcome.stdout.lines().next().unwrap().contains("tr0ub4dor"));
        assert!(outcome.stderr.contains("<hidden>") && !outcome.stderr.contains("tr0ub4dor"), "{}", outcome.stderr);
    }
}
