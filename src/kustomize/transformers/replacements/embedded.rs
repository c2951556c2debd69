//! A replacement's target within a string that holds JSON or YAML. kustomize prints that document afresh.

use super::field_path::{Finder, locate};
use super::write_field;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::FieldOptions;
use crate::kustomize::context::Context;
use crate::kustomize::model::{RoundTrip, push_go_json, reencode, scalar};
use crate::yaml::{Data, Origin, Scalar, ScalarKind, Style, Tree, Value, canonical};

/// Writes the value, and returns true, if the path goes through a string that holds a document.
pub fn write(
    context: &Context,
    root: &mut Value,
    finder: &Finder,
    value: &Value,
    options: &FieldOptions,
    origin: Origin,
) -> Result<bool> {
    let host_at = |length: usize| {
        let location = locate(root, &finder.texts[..length])?;
        location.get(root)?.text().map(|text| (length, location, text))
    };
    let Some((length, host, text)) = (1..finder.len()).find_map(host_at) else { return Ok(false) };
    context.charge(text.len())?;
    let mut tree = Tree::default();
    let parsed = tree.parse(text.into()).ok().and_then(|source| tree.value(tree.documents(source).next()?).ok());
    let Some(mut document) = parsed.filter(|document| document.as_scalar().is_none()) else { return Ok(false) };
    let locations = finder.find(&mut document, length, options.create.then_some(value.shape()))?.locations;
    if locations.is_empty() {
        return Ok(false);
    }
    let lost = |message: &str, hint: &str| {
        context.hazard(Diagnostic::new(Code::FieldLost, message).at_origin(origin).hint(hint));
    };
    if !options.delimiter.is_empty() {
        lost("kustomize ignores `delimiter` within a string, and overwrites the whole field", "copy the whole value");
    }
    for location in locations {
        if let Some(field) = location.get_mut(&mut document) {
            write_field(context, field, value, &FieldOptions::default(), origin)?;
        }
    }
    let printed = if text.trim_start().starts_with(['{', '[']) {
        let Ok(data) = reencode(context, &document, RoundTrip::Hash) else {
            let message =
                "kustomize writes nothing here, because the value does not have the type of the field in the JSON";
            lost(message, "give the field a value of the new type");
            return Ok(true);
        };
        let mut json = String::new();
        push_go_json(&mut json, &data.unwrap_or(document), (text.contains('\n') && text.contains("  ")).then_some(0));
        json
    } else {
        print_yaml(text, document).filter(|_| !tree.has_aliases()).ok_or_else(|| {
            let message = "Inlay cannot print this string's YAML as kustomize would, because of an alias, a tag, \
                           a `>` text, a comment between entries or a value of another type";
            Diagnostic::new(Code::BuildFailed, message).hint(
                "simplify that YAML; or add `optional: false` to the target's options, so that only the value changes",
            )
        })?
    };
    if let Some(host) = host.get_mut(root) {
        host.data = Data::Scalar(Scalar::string(&printed));
        host.origin = origin;
        if host.style == Style::Plain {
            host.style = Style::Auto;
        }
    }
    Ok(true)
}

/// Prints an edited document with the comments of its `old` text, or returns none if the bytes might not be kustomize's.
fn print_yaml(old: &str, mut document: Value) -> Option<String> {
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    let is_trivia = |line: &&str| line.trim().is_empty() || line.starts_with('#') || *line == "---";
    let head: Vec<&str> = old.lines().take_while(is_trivia).filter(|line| *line != "---").collect();
    let mut foot: Vec<&str> = old.trim_end().lines().rev().take_while(is_trivia).collect();
    foot.reverse();
    choose_quotes(&mut document)?;
    let body = document.to_yaml().ok()?;
    let lines: Vec<&str> = head.into_iter().chain(body.lines().skip_while(is_comment)).chain(foot).collect();
    let has_all_comments = old.lines().filter(is_comment).count() == lines.iter().copied().filter(is_comment).count();
    (has_all_comments && !old.contains("!!")).then(|| lines.join("\n").trim().into())
}

/// Gives each bare scalar the quotes that kustomize would. Returns none for a value that it prints in its own way.
fn choose_quotes(value: &mut Value) -> Option<()> {
    let Some(own) = value.as_scalar() else {
        return (0..value.children().count()).try_for_each(|position| choose_quotes(value.child_mut(position)?));
    };
    let read = Scalar::plain(&own.text);
    let (kind, bare_kind) = (scalar::kind_of(own), scalar::kind_of(&read));
    value.style = match value.style {
        Style::Folded => return None,
        style if scalar::is_string_style(style) => style,
        _ if own.text.contains('\n') => Style::Literal,
        _ if kind != ScalarKind::String => (kind == bare_kind).then_some(Style::Plain)?,
        _ if bare_kind != ScalarKind::String => Style::Double,
        _ if read.kind == ScalarKind::String && canonical::needs_single_quotes(&own.text) => Style::Single,
        _ if read.kind != ScalarKind::String || value.style == Style::Plain => Style::Verbatim,
        _ => Style::Plain,
    };
    Some(())
}
