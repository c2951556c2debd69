//! The flags that say which resources a command is about.

use clap::Args;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{Matching, Selector, SelectorConfig};

#[derive(Args)]
#[command(next_help_heading = "Selecting resources")]
pub(in crate::cli) struct SelectArgs {
    /// Their kind. Like the group, name and namespace, it is a regex that must match the whole text
    #[arg(long)]
    kind: Option<String>,
    /// Their API group, such as apps
    #[arg(long)]
    group: Option<String>,
    /// Their name
    #[arg(long)]
    name: Option<String>,
    /// Their namespace
    #[arg(short, long)]
    namespace: Option<String>,
    /// Their labels, such as 'app=web,tier in (a,b)'
    #[arg(short = 'l', long, value_name = "LABELS")]
    selector: Vec<String>,
    /// Their fields, such as 'spec.replicas=1,!spec.paused'
    #[arg(long, value_name = "FIELDS")]
    field_selector: Vec<String>,
}

impl SelectArgs {
    pub fn is_given(&self) -> bool {
        let Self { kind, group, name, namespace, selector, field_selector } = self;
        [kind, group, name, namespace].iter().any(|text| text.is_some()) || selector.len() + field_selector.len() > 0
    }

    pub fn selector(&self) -> Result<Selector> {
        let texts = [
            ("--kind", &self.kind),
            ("--group", &self.group),
            ("--name", &self.name),
            ("--namespace", &self.namespace),
        ];
        let lists = [("--selector", &self.selector), ("--field-selector", &self.field_selector)];
        let given = texts.iter().filter_map(|(flag, text)| Some((flag, text.as_ref()?)));
        let mut given = given.chain(lists.iter().flat_map(|(flag, texts)| texts.iter().map(move |text| (flag, text))));
        // A shell variable that is not set must not select everything.
        if let Some((flag, _)) = given.find(|(_, text)| text.trim().is_empty()) {
            return Err(Diagnostic::new(Code::InvalidArgument, format!("{flag} is empty"))
                .hint("give it a value, or leave it out to select all"));
        }
        let [kind, group, name, namespace] = texts.map(|(_, text)| text.clone().unwrap_or_default());
        let [label_selector, field_selector] = lists.map(|(_, texts)| texts.join(","));
        let config = SelectorConfig {
            kind,
            group,
            name,
            namespace,
            label_selector,
            field_selector,
            ..SelectorConfig::default()
        };
        Selector::new(&config, Matching::PatchTarget).map_err(|why| Diagnostic::new(Code::InvalidArgument, why))
    }
}
