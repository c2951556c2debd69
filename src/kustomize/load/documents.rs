//! Parses a text into documents, and into the resources that kustomize finds in them.

use std::borrow::Cow;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Source;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Kustomization;
use crate::kustomize::context::Context;
use crate::kustomize::model::{RoundTrip, reencode};
use crate::yaml::{Data, Shape, Style, Tree, Value};

/// Returns the documents of a text, less the empty ones, with aliases and merge keys expanded.
pub fn documents<'s>(context: &Context, source: &'s Source) -> Result<&'s [Value]> {
    let read = || checked_text(source).and_then(|(text, hazards)| Ok((parse(source, &text)?, hazards)));
    let (documents, hazards) = source.documents.get_or_init(read).as_ref().map_err(Diagnostic::clone)?;
    for hazard in hazards {
        context.hazard(hazard.clone());
    }
    Ok(documents)
}

/// Returns the document of a config. kustomize ignores any further ones, which is a hazard.
pub fn first_document(context: &Context, source: &Source) -> Result<Option<Value>> {
    let (first, hazard) = split_first(source)?;
    if let Some(hazard) = hazard {
        context.hazard(hazard);
    }
    Ok(first)
}

/// Returns all that can be read of a kustomization file, with its problems and hazards.
pub fn kustomization_in(source: &Source) -> Result<(Arc<Kustomization>, Vec<Diagnostic>)> {
    let read = || {
        let (document, hazard) = split_first(source)?;
        let (kustomization, problems) = document.map(|document| Kustomization::read(&document)).unwrap_or_default();
        Ok((Arc::new(kustomization), hazard.into_iter().chain(problems).collect()))
    };
    source.kustomization.get_or_init(read).clone()
}

/// Returns the first document, and the hazard if there is a second.
fn split_first(source: &Source) -> Result<(Option<Value>, Option<Diagnostic>)> {
    let mut all = parse(source, source.text()?)?.into_iter();
    let first = all.next();
    let hazard = all.next().map(|dropped| {
        let message = format!("kustomize reads only the first document of {}, and drops this one", source.name);
        Diagnostic::new(Code::InputDropped, message).at_origin(dropped.origin).hint("join the two into one")
    });
    Ok((first, hazard))
}

/// Returns the resources of a text. The items of a `List` come after the other documents.
pub fn resource_documents(context: &Context, source: &Source) -> Result<Vec<Value>> {
    let all = documents(context, source)?;
    // Only the items of a `List` that has its file to itself are spared the trip through JSON.
    let is_lone_list = |document: &Value| {
        matches!(document.get_text("kind"), Some("List" | "ResourceList"))
            && document.get("items").is_some()
            && memchr::memmem::find(&source.bytes, b"\n---").is_none()
    };
    let mut pending = match all {
        [lone] if is_lone_list(lone) => items_of(lone)?.to_vec(),
        _ => all.to_vec(),
    };
    let mut resources = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        for document in std::mem::take(&mut pending) {
            if document.is_null() || document.as_list().is_some_and(<[_]>::is_empty) {
                continue;
            }
            if document.shape() != Shape::Map {
                let message = format!("this document is {}, not a resource", document.describe());
                return Err(Diagnostic::new(Code::NotAResource, message).at_origin(document.origin));
            }
            if document.get_text("kind").is_some_and(|kind| kind.ends_with("List")) && document.get("items").is_some() {
                for item in items_of(&document)?.iter().filter(|item| !item.is_null()) {
                    pending.push(reencode(context, item, RoundTrip::ListItem)?.unwrap_or_else(|| item.clone()));
                }
            } else if document.children().next().is_some() {
                resources.push(document);
            }
        }
    }
    Ok(resources)
}

fn items_of(list: &Value) -> Result<&[Value]> {
    match list.get("items") {
        Some(items) if items.shape() != Shape::List && !items.is_null() => {
            let message = format!("the `items` of a list must be a list, not {}", items.describe());
            Err(Diagnostic::new(Code::NotAResource, message).at_origin(items.origin))
        }
        items => Ok(items.map_or(&[], Value::items)),
    }
}

/// Applies kustomize's rules for the markers between documents. What it drops after a `...` becomes blank, with a hazard.
fn checked_text(source: &Source) -> Result<(Cow<'_, str>, Vec<Diagnostic>)> {
    let text = source.text()?;
    let rest_of_line = |at: usize| text[at..].lines().next().unwrap_or_default().trim();
    for at in memchr::memmem::find_iter(text.as_bytes(), "\n---") {
        if !matches!(rest_of_line(at + 4).chars().next(), None | Some('#')) && text[at + 4..].contains('\n') {
            return Err(Diagnostic::new(Code::InvalidYaml, "kustomize takes only a comment on the line of a `---`")
                .at_origin(source.origin_at(at + 1))
                .hint("move the rest to the next line"));
        }
    }
    let mut hazards = Vec::new();
    let mut checked = Cow::Borrowed(text);
    for at in memchr::memmem::find_iter(text.as_bytes(), "\n...") {
        let after = at + 4;
        let end = text[after..].find("\n---").map_or(text.len(), |next| after + next);
        let is_content = |line: &&str| !matches!(line.trim_start().chars().next(), None | Some('#'));
        if text[after..].starts_with(char::is_whitespace)
            && let Some(line) = checked[after..end].lines().find(is_content)
        {
            let offset = line.as_ptr().addr() - checked.as_ptr().addr();
            let hazard =
                Diagnostic::new(Code::InputDropped, "kustomize drops this document, because it follows a `...`");
            hazards.push(
                hazard
                    .at_origin(source.origin_at(offset))
                    .hint("write `---` in place of the `...`; in a JSON patch, remove that line"),
            );
            let blank: String = text[after..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
            checked.to_mut().replace_range(after..end, &blank);
        }
    }
    Ok((checked, hazards))
}

/// Fails at a Unicode line separator with white space beside it, which kustomize would drop and YAML 1.2 keeps.
fn ensure_no_folded_separator(source: &Source, text: &str) -> Result<()> {
    for at in memchr::memchr_iter(0xe2, text.as_bytes()) {
        let Some(after) = text[at..].strip_prefix(['\u{2028}', '\u{2029}']) else { continue };
        if text[..at].ends_with(char::is_whitespace) || after.starts_with(char::is_whitespace) {
            let message = "this U+2028 or U+2029 ends the line for kustomize, but not in YAML 1.2";
            return Err(Diagnostic::new(Code::InvalidYaml, message)
                .at_origin(source.origin_at(at))
                .hint("remove it, or write it as \\u2028 or \\u2029 in double quotes"));
        }
    }
    Ok(())
}

fn parse(source: &Source, text: &str) -> Result<Vec<Value>> {
    ensure_no_folded_separator(source, text)?;
    let mut tree = Tree::with_origins_from(source.start);
    let parsed = tree.parse(text.into()).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.position.line - 1).map(str::len).sum();
        let column = text[line_start..].char_indices().nth(error.position.column - 1).map_or(0, |(at, _)| at);
        let code = error.limit.as_ref().map_or(Code::InvalidYaml, Code::from);
        Diagnostic::new(code, format!("cannot read {}: {}", source.name, error.message))
            .at_origin(source.origin_at(line_start + column))
    })?;
    // Only the slower copy keeps tags and comments. Two tags change what a scalar means, and a comment may be a schema.
    let has_tags = ["!!binary", "!!str", "# {\""]
        .iter()
        .any(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some());
    let mut documents = Vec::new();
    for root in tree.documents(parsed).filter(|&root| !tree.is_null(root)) {
        let copied = if has_tags { tree.value(root) } else { tree.bare_value(root) };
        let mut document = copied.map_err(|error| Diagnostic::from(error).at_origin(tree.origin(root)))?;
        if has_tags {
            apply_tags(&mut document, source)?;
        }
        documents.push(document);
    }
    Ok(documents)
}

/// Decodes each `!!binary`, and keeps a `!!str` that looks like a date from being read as one.
fn apply_tags(value: &mut Value, source: &Source) -> Result<()> {
    let is_binary = value.tag() == Some("!!binary");
    match &mut value.data {
        Data::List(items) => items.iter_mut().try_for_each(|item| apply_tags(item, source))?,
        Data::Map(entries) => entries.iter_mut().try_for_each(|(_, child)| apply_tags(child, source))?,
        Data::Scalar(scalar) if is_binary => {
            let bytes = BASE64_STANDARD.decode(scalar.text.replace(['\n', '\r'], "")).map_err(|_| {
                Diagnostic::new(Code::InvalidYaml, "this `!!binary` value is not base64").at_origin(value.origin)
            })?;
            scalar.text = String::from_utf8_lossy(&bytes).into();
            value.style = Style::Double;
        }
        Data::Scalar(_) => {
            let offset = value.origin.position().map_or(0, |position| position - source.start);
            let (before, after) = source.bytes.split_at(offset.min(source.bytes.len()));
            if value.style == Style::Plain
                && (before.trim_ascii_end().ends_with(b"!!str") || after.starts_with(b"!!str"))
            {
                value.style = Style::Auto;
            }
        }
    }
    Ok(())
}
