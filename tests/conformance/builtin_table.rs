use crate::support::{command, project, read, run, shared};

#[test]
fn the_built_in_table_is_what_its_tool_makes() {
    let mut cargo = command(env!("CARGO"));
    // The build script of `ring` watches the variables that Cargo gives a test, and would run again.
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name == "CARGO_MANIFEST_DIR")
    {
        cargo.env_remove(name);
    }
    cargo.args(["run", "--quiet", "--example", "builtin_table"]).arg(shared("data/kubernetes-1.37-openapi.json"));
    let made = run(cargo.current_dir(project()), "").ok().stdout;
    assert!(made == read(project().join("src/schema/builtin.txt")), "run `make schema-table`");
}
