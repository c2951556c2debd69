use crate::support::{command, project, read, run, shared};

#[test]
fn the_built_in_table_is_what_its_tool_makes() {
    let mut cargo = command(env!("CARGO"));
    cargo.args(["run", "--quiet", "--example", "builtin_table"]).arg(shared("data/kubernetes-1.37-openapi.json"));
    let made = run(cargo.current_dir(project()), "").ok().stdout;
    assert!(made == read(project().join("src/schema/builtin.txt")), "run `make schema-table`");
}
