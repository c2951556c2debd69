//! Switches as kustomize parses them.

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction};

/// Lets a switch take a value, as in `--enable-helm=false`, since kustomize's switches do.
pub fn with_optional_value(argument: Arg) -> Arg {
    if !matches!(argument.get_action(), ArgAction::SetTrue) {
        return argument;
    }
    let switch = argument.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL");
    let switch = switch.num_args(0..=1).require_equals(true).default_value("false").default_missing_value("true");
    switch.hide_default_value(true).hide_possible_values(true)
}
