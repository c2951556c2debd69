//! The GitHub Action's step, run as a runner would, in a clone of one commit.

use crate::support::{Outcome, Sandbox, Value, command, documents, project, read, run};

const COMMIT: &str = "git add -A; git -c user.name=t -c user.email=t@example.test commit -qm t";

/// Commits the example's overlays and then `change`, and clones the second commit. Returns the first one's hash too.
fn pull_request(change: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[("summary", "")]);
    sandbox.copy(&project().join("examples/overlays"), "origin/my apps");
    let script = format!(
        "cd origin; git init -q -b trunk; {COMMIT}; git rev-parse HEAD
         git switch -qc change; (cd 'my apps'; {change}) >&2; {COMMIT}
         git clone -q --depth 1 \"file://$PWD\" ../work"
    );
    let base = sandbox.sh(&script).ok().stdout.trim().to_owned();
    (sandbox, base)
}

/// Runs the step with the variables that `action.yml` makes of these inputs and fields of the event.
fn run_action(sandbox: &Sandbox, inputs: &[(&str, &str)]) -> Outcome {
    let action: Value = documents(&read(project().join("action.yml"))).remove(0);
    let step = &action["runs"]["steps"][0];
    let script = step["run"].as_str().unwrap();
    assert!(!script.contains("${{"), "an expression in a script is open to injection");
    let mut bash = command("bash");
    bash.args(["-eo", "pipefail", "-c", script]).current_dir(sandbox.path().join("work"));
    bash.env("GITHUB_ACTION_PATH", project()).env("GITHUB_STEP_SUMMARY", sandbox.path().join("summary"));
    for (variable, expression) in step["env"].as_mapping().unwrap() {
        let name = expression.as_str().unwrap().trim_start_matches("${{ ").trim_end_matches(" }}");
        let name = name.trim_start_matches("inputs.");
        assert!(name.starts_with("github.") || action["inputs"].get(name).is_some(), "{name} is no input");
        let given = inputs.iter().find(|(input, _)| *input == name);
        bash.env(variable.as_str().unwrap(), given.map_or("", |(_, value)| value));
    }
    run(&mut bash, "")
}

#[test]
fn the_summary_shows_what_a_pull_request_deploys() {
    let (sandbox, hash) = pull_request("inlay set-image shop/web:9.9 base");
    for base in [&hash, "trunk"] {
        sandbox.write("summary", "");
        run_action(&sandbox, &[("base", base)]).ok();
        let summary = sandbox.read("summary");
        assert!(summary.contains("my apps/prod") && summary.contains("shop/web:9.9"), "{summary}");
    }
    sandbox.write("summary", "");
    run_action(&sandbox, &[("base", &hash), ("paths", "my apps/staging\n")]).ok();
    assert!(!sandbox.read("summary").contains("prod"), "{}", sandbox.read("summary"));
}

#[test]
fn a_partial_clone_of_a_merge_shows_nothing_that_the_base_branch_has_gained() {
    let (sandbox, base) = pull_request("inlay set-image shop/web:9.9 base");
    let script = format!(
        "cd origin; git rev-parse HEAD; git switch -q trunk; echo 'nameSuffix: -x' >> 'my apps/prod/kustomization.yaml'
         {COMMIT}; git switch -qc merge; git -c user.name=t -c user.email=t@example.test merge -q change >&2
         git config uploadpack.allowFilter true
         rm -rf ../work; git clone -q --depth 1 --filter=blob:none \"file://$PWD\" ../work"
    );
    let head = sandbox.sh(&script).ok().stdout;
    let event = [("github.event.pull_request.base.sha", &*base), ("github.event.pull_request.head.sha", head.trim())];
    run_action(&sandbox, &[("base", &base), event[0], event[1]]).ok();
    let summary = sandbox.read("summary");
    assert!(summary.contains("-> shop/web:9.9") && !summary.contains("\n+ "), "{summary}");
}

#[test]
fn an_error_is_an_annotation_and_fails_the_step_after_the_summary_is_written() {
    let (sandbox, base) = pull_request("rm prod/scale.yaml");
    let log = run_action(&sandbox, &[("base", &base)]).fails_with(&[]).stdout;
    assert!(log.contains("::error file=my apps/prod/kustomization.yaml,line="), "{log}");
    assert!(sandbox.read("summary").contains("scale.yaml"), "{}", sandbox.read("summary"));
}

#[test]
fn flags_reach_the_check_and_a_first_push_has_no_diff() {
    let (sandbox, _) = pull_request("echo 'commonLabels: {team: shop}' >> prod/kustomization.yaml");
    let zeros = "0".repeat(40);
    assert!(run_action(&sandbox, &[("base", &zeros)]).ok().stdout.contains("::warning "));
    run_action(&sandbox, &[("check-args", "--strict")]).fails_with(&[]);
    run_action(&sandbox, &[("check-args", "--strict\n--ignore deprecated-field"), ("args", "--enable-helm")]).ok();
    assert_eq!(sandbox.read("summary"), "");
}

#[test]
fn an_input_stays_text() {
    let (sandbox, _) = pull_request("inlay set-image shop/web:9.9 base");
    for input in ["paths", "base", "args", "check-args"] {
        run_action(&sandbox, &[(input, "$(touch ran)")]).fails_with(&[]);
    }
    assert!(run_action(&sandbox, &[("base", "--all")]).fails_with(&[]).stdout.contains("cannot be fetched"));
    assert!(!sandbox.path().join("work/ran").exists());
}

#[test]
fn the_guides_workflow_passes_actionlint() {
    let workflow = read(project().join("integrations/github/workflow.yaml")).replace("OWNER/inlay@COMMIT", "./inlay");
    let sandbox = Sandbox::with(&[(".github/workflows/a.yaml", &workflow)]);
    sandbox.write("inlay/action.yml", read(project().join("action.yml")));
    sandbox.sh("git init -q; actionlint").ok();
}
