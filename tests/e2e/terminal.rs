//! The command on a terminal, which util-linux's `script` provides.

use crate::support::Sandbox;

#[test]
fn get_shows_each_values_file_and_resource() {
    let sandbox = Sandbox::with(&[("a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {hostname: h}\n")]);
    let shown = |field| sandbox.sh(&format!("TERM=dumb script -qefc 'inlay get {field} a.yaml' shown")).ok().stdout;
    assert_eq!(shown("spec.hostname"), "FILE      RESOURCE  VALUE\r\na.yaml:4  v1 Pod a  h\r\n");
    assert_eq!(shown("spec"), "# a.yaml:4  v1 Pod a\r\n{hostname: h}\r\n");
}

#[test]
fn a_long_run_shows_progress_and_erases_it_before_each_message() {
    let sandbox = Sandbox::with(&[
        ("a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"),
        ("fn.sh", "until grep -qs 'rendering (' shown; do sleep 0.1; done; echo hello >&2; cat"),
    ]);
    let command = "inlay eval --timeout 60 --exec 'bash fn.sh' a.yaml";
    let shown = sandbox.sh(&format!("TERM=xterm script -qefc \"{command}\" shown")).ok().stdout;
    let left: Vec<&str> = shown.lines().filter_map(|line| line.rsplit("\r\x1b[K").next()).collect();
    assert!(shown.contains("rendering (") && left.iter().all(|line| !line.contains("rendering")), "{shown:?}");
    assert!(left.contains(&"bash: hello") && left.contains(&"nothing changed"), "{shown:?}");
}
