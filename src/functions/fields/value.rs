//! The value that `inlay set` is given, which has no type until it meets a field.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::schema::{TypeSource, ValueKind};
use crate::yaml::{Data, Shape, Step, Tree, Value};

/// The `VALUE` of `inlay set`.
pub struct ValueArgument {
    pub(super) text: String,
    /// Whether `--string` was given.
    is_string: bool,
    /// The list or mapping that the text spells, or why it is none.
    collection: std::result::Result<Value, String>,
}

impl ValueArgument {
    pub fn new(text: &str, is_string: bool) -> Self {
        Self { text: text.into(), is_string, collection: read_collection(text) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Writes the value, and returns whether the field changed.
    ///
    /// The schema decides whether the value is a scalar, a list or a mapping. With no schema the old value decides, and
    /// with no old value the brackets of the text do.
    pub(super) fn write(&self, editor: &mut Editor, field: &Field) -> Result<bool> {
        let kind = editor.kind(field)?;
        let tree = editor.tree();
        let text = self.text.as_str();
        if self.is_string {
            return match kind {
                None | Some(ValueKind::String | ValueKind::IntOrString | ValueKind::Quantity) => {
                    editor.set(field, &Value::string(text))
                }
                Some(kind) => Err(Diagnostic::new(
                    Code::TypeMismatch,
                    format!("the schema says that this field is {}", kind.describe()),
                )
                .hint("leave out --string")),
            };
        }
        if text == "null" && kind != Some(ValueKind::String) {
            return editor.set(field, &Value::plain(text));
        }
        let old = editor.node(field).filter(|&node| !tree.is_null(node) && !tree.is_template_action(node));
        let by_text = self.collection.as_ref().ok().filter(|_| text.starts_with(['[', '{'])).map(Value::shape);
        let shape = kind.map(ValueKind::shape).or(old.map(|old| tree.shape(old))).or(by_text).unwrap_or(Shape::Scalar);
        let hint = match shape {
            Shape::Scalar => return editor.set_text(field, text, TypeSource::Setter),
            Shape::List => "write it as [a, b], or pick an item in the path",
            Shape::Map => "write it as {a: b}, or add a key to the path",
        };
        let why = match &self.collection {
            Ok(value) if value.shape() == shape => {
                let mut value = value.clone();
                give_types(editor, field, &mut value)?;
                return editor.set(field, &value);
            }
            Ok(_) => NOT_THAT_SHAPE,
            Err(why) => why,
        };
        Err(Diagnostic::new(Code::TypeMismatch, format!("this field is {}, and {why}", shape.describe())).hint(hint))
    }
}

const NOT_THAT_SHAPE: &str = "the value is not one";

/// Parses the text as a YAML list or mapping, or says why it is neither.
fn read_collection(text: &str) -> std::result::Result<Value, String> {
    let mut tree = Tree::default();
    let source = tree.parse(text.into()).map_err(|error| format!("it is not YAML ({error})"))?;
    let roots: Vec<_> = tree.documents(source).collect();
    match roots[..] {
        [root] if tree.shape(root) != Shape::Scalar && !tree.is_template_action(root) => {
            let mut value = tree.value(root).map_err(|error| error.to_string())?;
            value.forget_style();
            value.repeated_key().map_or(Ok(()), |key| Err(format!("it has the key {key:?} twice")))?;
            Ok(value)
        }
        _ => Err(NOT_THAT_SHAPE.into()),
    }
}

/// Gives each scalar the type that the schema or its key calls for, if either does.
fn give_types(editor: &mut Editor, field: &Field, value: &mut Value) -> Result<()> {
    match &mut value.data {
        Data::Scalar(scalar) if !editor.decides_type(field, scalar.kind)? => Ok(()),
        Data::Scalar(scalar) => {
            *scalar =
                editor.typed(field, &scalar.text, TypeSource::Setter).map_err(|error| editor.locate(error, field))?;
            Ok(())
        }
        Data::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                give_types(editor, &field.child(Step::Index(index)), item)?;
            }
            Ok(())
        }
        Data::Map(entries) => {
            for (key, value) in entries.iter_mut() {
                give_types(editor, &field.child(Step::Key(key.text.clone())), value)?;
            }
            Ok(())
        }
    }
}
