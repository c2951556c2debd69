//! The dates and times that Go's YAML readers take a bare scalar for.

/// Returns a timestamp in the form of RFC 3339, or none if `text` is no timestamp.
///
/// `2001-1-2` gives `2001-01-02T00:00:00Z`.
pub fn rfc3339(text: &str) -> Option<String> {
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let mut cursor = Cursor(text);
    let year = cursor.number(4, 4)?;
    let month = cursor.after("-")?.number(1, 2).filter(|month| (1..=12).contains(month))?;
    let day = cursor.after("-")?.number(1, 2).filter(|day| (1..=days_in(year, month)).contains(day))?;
    let date = format!("{year:04}-{month:02}-{day:02}");
    if cursor.0.is_empty() {
        return Some(date + "T00:00:00Z");
    }
    let has_zone = !cursor.0.starts_with(' ');
    cursor.0 = if has_zone { cursor.0.strip_prefix(['T', 't'])? } else { cursor.0.trim_start_matches(' ') };
    let hour = cursor.number(1, 2).filter(|&hour| hour < 24)?;
    let minute = cursor.after(":")?.number(1, 2).filter(|&minute| minute < 60)?;
    let second = cursor.after(":")?.number(1, 2).filter(|&second| second < 60)?;
    let mut fraction = "";
    if let Some(rest) = cursor.0.strip_prefix(['.', ',']) {
        let length = Some(rest.bytes().take_while(u8::is_ascii_digit).count()).filter(|&length| length > 0)?;
        fraction = rest[..length.min(9)].trim_end_matches('0');
        cursor.0 = &rest[length..];
    }
    let zone = match (has_zone, cursor.0) {
        (false, "") | (true, "Z" | "+00:00" | "-00:00") => "Z",
        (true, offset) if is_offset(offset) => offset,
        _ => return None,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!("{date}T{hour:02}:{minute:02}:{second:02}{point}{fraction}{zone}"))
}

fn is_offset(text: &str) -> bool {
    let read = || {
        let mut cursor = Cursor(text.strip_prefix(['+', '-'])?);
        Some(cursor.number(2, 2)? <= 24 && cursor.after(":")?.number(2, 2)? < 60 && cursor.0.is_empty())
    };
    read() == Some(true)
}

fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 if year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400)) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The text that is still to be read.
struct Cursor<'t>(&'t str);

impl Cursor<'_> {
    fn after(&mut self, separator: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(separator)?;
        Some(self)
    }

    fn number(&mut self, fewest_digits: usize, most_digits: usize) -> Option<u32> {
        let length = self.0.bytes().take(most_digits).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        digits.parse().ok().filter(|_| length >= fewest_digits)
    }
}
