//! Groups the commands by task in `inlay --help`, since clap has one heading for all of them.

use std::fmt::Write;

use clap::Command;

/// Each heading with its commands, the everyday ones first.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Read and edit", &["set-image", "get", "set", "unset", "apply", "edit"]),
    ("See what is deployed", &["why", "diff", "check", "list", "build"]),
    ("Setters and kpt packages", &["create-setters", "list-setters", "render", "eval"]),
    ("Cluster API", &["cluster"]),
    ("Set up other tools", &["argocd", "schema", "completions"]),
];

/// Gives the top command a help text with its subcommands in groups.
pub fn with_groups(command: Command) -> Command {
    let width = command.get_subcommands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let (heading, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = subcommand.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:width$}{literal:#}  {about}", subcommand.get_name());
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::GROUPS;
    use crate::cli::commands::Cli;

    #[test]
    fn each_command_is_in_one_group() {
        let command = Cli::command();
        let mut all: Vec<&str> = command.get_subcommands().map(|it| it.get_name()).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }
}
