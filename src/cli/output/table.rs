//! Plain-text tables with aligned columns.

/// A column is padded to at most this width, so that one long value cannot push the others off the screen.
const MAX_PADDED_WIDTH: usize = 60;

/// A table with a line of titles and one line for each row, built column by column.
pub struct Table<'r, Row> {
    rows: &'r [Row],
    lines: Vec<String>,
}

impl<'r, Row> Table<'r, Row> {
    pub fn new(rows: &'r [Row]) -> Self {
        Self { rows, lines: vec![String::new(); rows.len() + 1] }
    }

    /// Adds a column in which every row has a value.
    pub fn column(self, title: &str, cell: impl Fn(&Row) -> String) -> Self {
        self.with_column(title, |row| Some(cell(row)))
    }

    /// Adds a column only if some row has a value for it. The other rows show `-`.
    pub fn optional_column(self, title: &str, cell: impl Fn(&Row) -> Option<String>) -> Self {
        if self.rows.iter().any(|row| cell(row).is_some()) { self.with_column(title, cell) } else { self }
    }

    fn with_column(mut self, title: &str, cell: impl Fn(&Row) -> Option<String>) -> Self {
        let mut cells = vec![title.to_owned()];
        cells.extend(self.rows.iter().map(|row| match cell(row) {
            None => "-".into(),
            Some(text) if text.is_empty() || text.contains(char::is_control) => format!("{text:?}"),
            Some(text) => text,
        }));
        let width = cells.iter().map(|cell| cell.chars().count().min(MAX_PADDED_WIDTH)).max().unwrap_or(0);
        for (line, cell) in self.lines.iter_mut().zip(cells) {
            *line += &format!("{cell:width$}  ");
        }
        self
    }

    pub fn into_text(self) -> String {
        self.lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }
}
