//! Reads a path in a built resource, and on into the documents that its strings hold.

use crate::kustomize::load::SourceMap;
use crate::yaml::{Data, Origin, Step, Tree, Value};

/// Returns the value at a path. One within a string has the origin of its own line, if the string's lines are a file's.
pub fn value_at(sources: &SourceMap, root: &Value, path: &[Step]) -> Option<Value> {
    path.iter().try_fold(root.clone(), |parent, step| child(sources, &parent, step))
}

pub fn child(sources: &SourceMap, parent: &Value, step: &Step) -> Option<Value> {
    match step {
        Step::Key(key) => parent.get(key).cloned(),
        Step::Index(index) => parent.items().get(*index).cloned(),
        Step::Inside => document_in(sources, parent),
    }
}

/// Parses a string. Several documents come as a list, as they do in the editor.
fn document_in(sources: &SourceMap, string: &Value) -> Option<Value> {
    let text = string.text()?;
    let mut tree = Tree::with_origins_from(0);
    let source = tree.parse(text.into()).ok()?;
    let roots = tree.documents(source).filter(|&root| !tree.is_null(root));
    let mut documents = roots.map(|root| tree.bare_value(root).ok()).collect::<Option<Vec<_>>>()?;
    let mut document = if documents.len() == 1 { documents.pop()? } else { Value::list(documents) };
    let in_file = sources.origins_within(string.origin, text);
    translate_origins(&mut document, &|origin| origin.position().and_then(&in_file).unwrap_or(string.origin));
    Some(document)
}

fn translate_origins(value: &mut Value, translate: &dyn Fn(Origin) -> Origin) {
    value.origin = translate(value.origin);
    match &mut value.data {
        Data::Scalar(_) => {}
        Data::List(items) => items.iter_mut().for_each(|item| translate_origins(item, translate)),
        Data::Map(entries) => {
            for (key, child) in entries {
                key.origin = translate(key.origin);
                translate_origins(child, translate);
            }
        }
    }
}
