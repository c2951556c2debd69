//! A pipe, such as `<(...)`, as a path.

use crate::support::Sandbox;

fn pod(name: &str, tag: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: {name}}}\nspec:\n  containers:\n  - image: {name}:{tag}\n")
}

fn sandbox() -> Sandbox {
    // The padding takes the pipe past any first read.
    let long = pod("web", "2") + &"# padding\n".repeat(20_000);
    Sandbox::with(&[("web.yaml", &pod("web", "1")), ("db.yaml", &pod("db", "1")), ("long.txt", &long)])
}

#[test]
fn a_pipe_is_read_alone_or_among_files() {
    let sandbox = sandbox();
    for (paths, expected) in [
        ("<(cat long.txt)", "web\n"),
        ("db.yaml <(cat long.txt) <(cat db.yaml)", "db\nweb\ndb\n"),
        ("fifo db.yaml fifo", "web\ndb\n"),
    ] {
        let setup = if paths.contains("fifo") { "mkfifo fifo; cat long.txt > fifo &" } else { "" };
        assert_eq!(sandbox.sh(&format!("{setup} inlay get metadata.name {paths}")).ok().stdout, expected);
    }
    assert_eq!(sandbox.sh("cat db.yaml | inlay get metadata.name /dev/stdin").ok().stdout, "db\n");
    sandbox.sh("inlay set-image --from <(cat long.txt) .").ok();
    assert_eq!([sandbox.read("web.yaml"), sandbox.read("db.yaml")], [pod("web", "2"), pod("db", "1")]);
}

#[test]
fn an_edited_pipe_is_printed_and_never_lost() {
    let sandbox = sandbox();
    assert_eq!(sandbox.sh("inlay set-image web:3 <(cat web.yaml)").ok().stdout, pod("web", "3"));
    sandbox.sh("inlay set-image web:3 web.yaml <(cat web.yaml)").fails_with(&["is a pipe", "--stdout"]);
    let both = sandbox.sh("inlay set-image web:3 --stdout db.yaml <(cat web.yaml)").ok().stdout;
    assert_eq!(both, format!("{}---\n{}", pod("db", "1"), pod("web", "3")));
    assert_eq!(sandbox.sh("inlay set-image web:3 --diff db.yaml <(cat web.yaml)").ok().stderr.lines().count(), 1);
    assert_eq!(sandbox.read("web.yaml"), pod("web", "1"));
    sandbox.sh("inlay set-image web:3 web.yaml <(cat db.yaml)").ok();
    assert_eq!(sandbox.read("web.yaml"), pod("web", "3"));
}

#[test]
fn a_pipe_whose_command_printed_nothing_is_not_taken_for_no_resources() {
    sandbox().sh("inlay apply <(false)").fails_with(&["empty"]);
    sandbox().sh("inlay apply --stdout web.yaml <(false)").fails_with(&["is empty"]);
}
