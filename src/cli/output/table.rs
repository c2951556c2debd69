//! The output of `inlay list-setters`.

use crate::cli::commands::args::Format;
use crate::functions::setters::Setter;

/// One long value should not push every other row's columns off the screen.
const MAX_PADDED: usize = 60;

type Cell = fn(&Setter) -> Option<String>;

/// A column that has no cells is left out, but for the first four.
const COLUMNS: [(&str, Cell); 8] = [
    ("NAME", |setter| Some(setter.name.clone())),
    ("VALUE", |setter| Some(setter.value.clone())),
    ("TYPE", |setter| Some(setter.r#type.into())),
    ("COUNT", |setter| Some(setter.count.to_string())),
    ("PACKAGE", |setter| setter.package.clone()),
    ("REQUIRED", |setter| setter.required.map(|required| if required { "yes" } else { "no" }.into())),
    ("DEFAULT", |setter| setter.default.clone()),
    ("DESCRIPTION", |setter| setter.description.as_ref().map(|text| text.lines().collect::<Vec<_>>().join(" "))),
];

pub(in crate::cli) fn render(setters: &[Setter], format: Format) -> String {
    match format {
        Format::Json => format!("{:#}\n", serde_json::json!(setters)),
        Format::Table => table(setters),
    }
}

fn table(setters: &[Setter]) -> String {
    let one_line =
        |text: String| if text.is_empty() || text.contains(char::is_control) { format!("{text:?}") } else { text };
    let mut lines = vec![String::new(); setters.len() + 1];
    for (position, (title, cell)) in COLUMNS.into_iter().enumerate() {
        if position >= 4 && setters.iter().all(|setter| cell(setter).is_none()) {
            continue;
        }
        let cells = setters.iter().map(|setter| cell(setter).map_or("-".into(), one_line));
        let cells: Vec<String> = std::iter::once(title.into()).chain(cells).collect();
        let width = cells.iter().map(|cell| cell.chars().count().min(MAX_PADDED)).max().unwrap_or(0);
        lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:width$}  "));
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
