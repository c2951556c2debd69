//! The output of `inlay list-setters`.

use super::args::Format;
use crate::setters::Setter;

/// One long value should not push every other row's columns off the screen.
const MAX_PADDED: usize = 60;

pub(super) fn render(setters: &[Setter], format: Format) -> String {
    match format {
        Format::Json => format!("{:#}\n", serde_json::json!(setters)),
        Format::Table => table(setters),
    }
}

fn table(setters: &[Setter]) -> String {
    let one_line =
        |text: &str| if text.is_empty() || text.contains(char::is_control) { format!("{text:?}") } else { text.into() };
    let rows = setters.iter().map(|setter| {
        [one_line(&setter.name), one_line(&setter.value), setter.r#type.into(), setter.count.to_string()]
    });
    let rows: Vec<[String; 4]> =
        std::iter::once(["NAME", "VALUE", "TYPE", "COUNT"].map(String::from)).chain(rows).collect();
    let [first, second, third] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count().min(MAX_PADDED)).max().unwrap_or(0));
    rows.iter()
        .map(|[name, value, r#type, count]| format!("{name:first$}  {value:second$}  {type:third$}  {count}\n"))
        .collect()
}
