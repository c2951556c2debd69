//! Finds a target by its name, `FOLDER:NAMESPACE/NAME`, of which the folder and the namespace may be left out.

use std::path::Path;

use super::Target;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean, listing, nearest};
use crate::kustomize::Builder;

/// Returns the folder in what may be the name of a Flux or Argo CD target. If that is left out, it is `.`.
pub fn folder_in_name(name: &str) -> Option<&Path> {
    let (folder, _) = name.split_once(':').filter(|(_, object)| !object.starts_with('/'))?;
    Some(Path::new(if folder.is_empty() { "." } else { folder }))
}

/// Returns the folder, or the file or the parent that stands in its place, and the rest.
fn split(name: &str) -> Option<(&str, &str)> {
    name.rsplit_once(':')
}

pub fn find<'t>(builder: &Builder, targets: &'t [Target], name: &str) -> Result<&'t Target> {
    let objects =
        || targets.iter().filter(|it| it.controller().is_some()).filter_map(|it| Some((it, split(&it.name)?)));
    let (folder, wanted) = split(name).unwrap_or(("", name));
    let real = builder.options().file_system.canonicalize(Path::new(folder));
    let folder = real.map_or_else(|_| folder.into(), |real| builder.name_of(&real));
    let has_name = |object: &str| object == wanted || bare_name(object) == wanted;
    let matches = objects().filter(|(_, (own, object))| (folder.is_empty() || *own == folder) && has_name(object));
    let matches: Vec<&Target> = matches.map(|(target, _)| target).collect();
    let error = match matches[..] {
        [target] if name.contains(':') => return Ok(target),
        [_, _, ..] if name.contains(':') => {
            return Err(Diagnostic::new(
                Code::UnknownTarget,
                format!("{} targets have the name {name}", matches.len()),
            )
            .hint(format!("write one of {}", listing(matches.iter().map(|target| &target.name)))));
        }
        _ => Diagnostic::new(Code::UnknownTarget, format!("there is no target or folder {name}")),
    };
    let near = nearest(bare_name(wanted), objects().map(|(_, (_, object))| bare_name(object)));
    let meant = objects().find(|(_, (_, object))| has_name(object) || Some(bare_name(object)) == near);
    let names: Vec<&str> = targets.iter().map(|target| &*target.name).collect();
    Err(error.hint(match meant {
        Some((target, _)) => format!("did you mean {:?}?", target.name),
        None => did_you_mean(name, &names, "targets"),
    }))
}

fn bare_name(object: &str) -> &str {
    object.split_once('/').map_or(object, |(_, name)| name)
}
