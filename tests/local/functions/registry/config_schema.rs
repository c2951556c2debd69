//! `inlay schema config` under a real validator: it takes what we run, and refuses mistakes.

use boon::{Compiler, SchemaIndex, Schemas};
use serde::Deserialize;
use serde_json::Value;

use crate::support::{call, command, files_under, pages, project, read, run};

struct Validator(Schemas, SchemaIndex);

impl Validator {
    fn of(kind: Option<&str>) -> Self {
        let printed = run(command("inlay").args(["schema", "config"]).args(kind), "").ok().stdout;
        let (mut schemas, mut compiler) = (Schemas::new(), Compiler::new());
        compiler.add_resource("urn:config", serde_json::from_str(&printed).unwrap()).unwrap();
        let index = compiler.compile("urn:config", &mut schemas).unwrap_or_else(|error| panic!("{error:#}"));
        Self(schemas, index)
    }

    fn fault(&self, config: &Value) -> Option<String> {
        self.0.validate(config, self.1).err().map(|error| format!("{error:#}"))
    }
}

/// Parses documents as an editor would, up to the first that is invalid.
fn json_documents(text: &str) -> Vec<Value> {
    let read = |document| {
        let mut value = serde_yaml::Value::deserialize(document).ok()?;
        value.apply_merge().ok()?;
        serde_json::to_value(value).ok()
    };
    serde_yaml::Deserializer::from_str(text).map_while(read).collect()
}

/// Returns every config in the repository, each with its file.
fn configs_of_the_project() -> Vec<(String, Value)> {
    let mut texts = Vec::new();
    for page in pages::all() {
        let text = read(&page);
        let blocks = text.split("\n```yaml").skip(1).filter_map(|rest| rest.split_once('\n')?.1.split("```").next());
        texts.extend(blocks.map(|block| (page.clone(), block.to_owned())));
    }
    let files = ["examples", "functions", "integrations", "testdata"].map(|name| files_under(project().join(name)));
    for file in files.concat().into_iter().filter(|file| file.extension().is_some_and(|end| end == "yaml")) {
        let stderr = std::fs::read_to_string(file.with_file_name("expected.stderr")).unwrap_or_default();
        if !stderr.starts_with("error:") {
            texts.push((file.clone(), read(file)));
        }
    }
    let configs = texts.into_iter().flat_map(|(file, text)| {
        json_documents(&text).into_iter().filter_map(move |document| {
            let takes_any = file.iter().any(|part| part == "list-setters");
            let given = document.get("functionConfig").filter(|config| config.is_object() && !takes_any);
            let config = given.or((document["apiVersion"] == "inlay.krm/v1").then_some(&document))?;
            Some((file.display().to_string(), config.clone()))
        })
    });
    configs.collect()
}

#[test]
fn every_config_of_the_project_is_valid() {
    let (validator, configs) = (Validator::of(None), configs_of_the_project());
    assert!(configs.len() > 50, "{}", configs.len());
    let faults = configs.iter().filter_map(|(file, config)| Some(format!("{file}: {}\n", validator.fault(config)?)));
    assert_eq!(faults.collect::<String>(), "");
}

#[test]
fn the_schema_of_each_kind_stands_alone() {
    let mut configs = configs_of_the_project();
    // It is a resource too, so it has no schema of its own.
    configs.retain(|(_, config)| config["kind"] != "ConfigMap");
    configs.sort_by_key(|(_, config)| config["kind"].to_string());
    configs.dedup_by_key(|(_, config)| config["kind"].clone());
    for (file, mut config) in configs {
        let validator = Validator::of(config["kind"].as_str());
        assert_eq!(validator.fault(&config), None, "{file}");
        config["kind"] = "Other".into();
        assert!(validator.fault(&config).is_some(), "{file}");
    }
}

#[test]
fn the_schema_and_the_function_agree() {
    let patch = |entry: &str| format!("{{kind: ApplyPatches, patches: [{{target: {{}}, {entry}}}]}}");
    let operation = |members: &str| patch(&format!("patch: [{{{members}}}]"));
    let target =
        |target: &str| format!("{{kind: ApplyReplacements, replacements: [{{sourceValue: 1, targets: [{target}]}}]}}");
    let runs = [
        "{kind: ConfigMap}".into(),
        "{kind: ConfigMap, apiVersion: null, metadata: null, data: {a: 1, b: null}}".into(),
        "{kind: ApplyPatches, patches: null, values: null, variables: null, schemas: null, strict: null}".into(),
        "{kind: ApplyPatches, Patches: [], strict: 'false'}".into(),
        "{kind: ApplyPatches, patches: [{target: {Name: 7, namespace: null, labelselector: ''}, patch: 'a: b'}]}"
            .into(),
        "{kind: Pipeline, steps: [{kind: Pipeline, steps: [{kind: ApplySetters}]}], resources: null}".into(),
        "{kind: PatchTransformer, apiVersion: builtin, target: {}, patch: {a: b}, options: null, reject: null}".into(),
        patch("name: 1, patch: '[]', options: {allownamechange: 'true'}"),
        operation("op: add, path: /a, value: null, optional: null, comment: ignored"),
        operation("op: addAll, path: /a/-, valueFrom: {Template: '[1]'}, ifAbsent: 'yes'"),
        operation("op: copy, from: /kind, path: /a"),
        target("{Select: null, fieldpaths: [a], reject: null, options: {create: true, delimiter: 1, index: '0'}}"),
    ];
    let fails = [
        "{kind: Nope}".into(),
        "{kind: ApplyPatches, apiVersion: v2}".into(),
        "{kind: ApplyPatches, Strict: true}".into(),
        "{kind: ApplyPatches, patchs: []}".into(),
        "{kind: Pipeline, steps: [{kind: ApplyPatches, patches: [{target: {}, patch: [{op: nope, path: /a}]}]}]}"
            .into(),
        "{kind: PatchTransformer, target: {}, patch: [{op: nope, path: /a}]}".into(),
        "{kind: ApplyPatches, patches: [{definitions: [{selector: {kind: A}, jsonPatches: [{op: nope, path: /a}]}]}]}"
            .into(),
        patch("patch: {op: remove, path: /a}"),
        patch("patch: {a: b}, options: {ifAbsent: maybe}"),
        operation("op: nope, path: /a"),
        operation("op: add, path: /a, vaule: 1"),
        operation("op: add, path: a, value: 1"),
        operation("op: move, path: /a"),
        target("{fieldPaths: [a]}"),
        target("{select: {}, options: {index: first}}"),
        target("{select: {}, options: {encoding: hex}}"),
    ];
    let validator = Validator::of(None);
    for (config, is_valid) in runs.iter().map(|config| (config, true)).chain(fails.iter().map(|config| (config, false)))
    {
        let outcome = call("inlay", "{kind: Thing, metadata: {name: t}}", config);
        assert_eq!(outcome.status, Some(i32::from(!is_valid)), "{config}: {}", outcome.stderr);
        let fault = validator.fault(&json_documents(config)[0]);
        assert_eq!(fault.is_none(), is_valid, "{config}: {fault:?}");
    }
}
