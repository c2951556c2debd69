//! Reads setters' old values back from a field's text.
//!
//! Placing each piece of fixed text as far right as it goes gives the longest-first split, and as
//! far left the shortest-first one. Every other split lies between the two, so no search is needed.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::pattern::image_with_port;
use super::{Pattern, PatternPart};

/// The most old values that are kept for a setter. With more, they say nothing about any one field.
const MAX_KNOWN_VALUES: usize = 16;

/// The values that some setters are assumed to have, by their names.
type Assumptions<'p> = FxHashMap<&'p str, &'p str>;

/// The two extreme ways in which a text fits a pattern, each as the span of every setter.
pub struct Splits<'t> {
    text: &'t str,
    longest: Vec<Range<usize>>,
    shortest: Vec<Range<usize>>,
    /// Whether the text is an image with no tag, although the pattern ends in one. The last span is then empty.
    pub lacks_tag: bool,
}

impl<'t> Splits<'t> {
    /// Fits the text to the pattern. Returns `None` if no values of the setters give that text.
    pub fn of(pattern: &Pattern, text: &'t str) -> Option<Self> {
        Self::assuming(pattern, text, &Assumptions::default())
    }

    /// Fits the text to the pattern, with some setters' values fixed. In an image, the colon before a registry's port
    /// is never taken for the one before the tag.
    fn assuming(pattern: &Pattern, text: &'t str, assumptions: &Assumptions) -> Option<Self> {
        let parts = image_with_port(text).and_then(|image| Some((image, pattern.name_and_tag()?)));
        let parts =
            parts.filter(|(image, (name, _))| Self::search(name, image.name, &Assumptions::default()).is_some());
        let Some((image, (name, tag_setter))) = parts else { return Self::search(pattern, text, assumptions) };
        let tag = image.tag.unwrap_or("");
        let mut splits = Self::search(&name, image.name, assumptions)?;
        splits.longest.push(text.len() - tag.len()..text.len());
        splits.shortest.push(text.len() - tag.len()..text.len());
        assumptions.get(tag_setter).is_none_or(|assumed| *assumed == tag).then_some(Self {
            text,
            lacks_tag: tag.is_empty(),
            ..splits
        })
    }

    /// Fits the text to the pattern, with some setters' values fixed and no rule for images.
    fn search(pattern: &Pattern, text: &'t str, assumptions: &Assumptions) -> Option<Self> {
        // `pieces` is the fixed text around the free setters. `places` has the piece of each setter, with its span in
        // that piece if its value is assumed; a free setter follows its piece.
        let mut pieces = vec![String::new()];
        let mut places: Vec<(usize, Option<Range<usize>>)> = Vec::new();
        for part in pattern.parts() {
            let index = pieces.len() - 1;
            match part {
                PatternPart::Text(text) => pieces[index].push_str(text),
                PatternPart::Setter(name) => match assumptions.get(name) {
                    Some(value) => {
                        places.push((index, Some(pieces[index].len()..pieces[index].len() + value.len())));
                        pieces[index].push_str(value);
                    }
                    None => {
                        places.push((index, None));
                        pieces.push(String::new());
                    }
                },
            }
        }
        let spans = |starts: Vec<usize>| {
            let span = |(piece, within): &(usize, Option<Range<usize>>)| match within {
                Some(within) => starts[*piece] + within.start..starts[*piece] + within.end,
                None => starts[*piece] + pieces[*piece].len()..starts[piece + 1],
            };
            places.iter().map(span).collect()
        };
        let longest = spans(place_pieces(&pieces, text, true)?);
        let shortest = spans(place_pieces(&pieces, text, false)?);
        Some(Self { text, longest, shortest, lacks_tag: false })
    }

    /// Returns the value of the setter at `position` in the longest-first split.
    pub fn value(&self, position: usize) -> &'t str {
        self.longest.get(position).map_or("", |span| &self.text[span.clone()])
    }

    /// Returns whether every split gives the setter at `position` the same value.
    pub fn is_certain(&self, position: usize) -> bool {
        self.longest.get(position) == self.shortest.get(position)
    }

    fn gives_one_setter_two_values(&self, pattern: &Pattern) -> bool {
        let mut seen = Assumptions::default();
        let mut values = pattern.setters().enumerate().map(|(position, name)| (name, self.value(position)));
        values.any(|(name, value)| seen.insert(name, value).is_some_and(|earlier| earlier != value))
    }

    /// Returns whether there is just one split.
    pub fn is_unique(&self) -> bool {
        self.longest == self.shortest
    }

    /// Returns whether every split keeps the same stretches of text. `is_kept` says, for each setter, whether it keeps
    /// its old value.
    ///
    /// It does not matter how neighbouring kept setters share a stretch, since the result is the same.
    pub fn agree_on(&self, is_kept: impl Iterator<Item = bool>) -> bool {
        let mut spans = is_kept.zip(self.longest.iter().zip(&self.shortest));
        let Some((mut was_kept, _)) = spans.next() else { return true };
        spans.all(|(is_kept, (longest, shortest))| {
            std::mem::replace(&mut was_kept, is_kept) == is_kept || longest.start == shortest.start
        })
    }
}

/// Returns the first of the pattern's [readings](Pattern::readings) that a field's old text fits. `old` is `None` for a
/// list.
pub fn fitting_pattern(pattern: &Pattern, old: Option<&str>) -> Option<Pattern> {
    let fits = |it: &Pattern| old.map_or_else(|| it.whole().is_some(), |old| Splits::of(it, old).is_some());
    pattern.readings().into_iter().find(fits)
}

/// Returns the offset of each piece of fixed text, placed as far right or left as it goes. The first and the last piece
/// are tied to the ends of the text.
fn place_pieces(pieces: &[String], text: &str, rightmost: bool) -> Option<Vec<usize>> {
    let [first, middle @ .., last] = pieces else { return (pieces.first()? == text).then(|| vec![0]) };
    let mut free = first.len()..first.len() + text.strip_prefix(first.as_str())?.strip_suffix(last.as_str())?.len();
    let mut starts = vec![0; pieces.len()];
    starts[pieces.len() - 1] = free.end;
    for step in 0..middle.len() {
        let index = if rightmost { middle.len() - 1 - step } else { step };
        let piece = middle[index].as_str();
        let room = &text[free.clone()];
        let start = free.start + if rightmost { room.rfind(piece)? } else { room.find(piece)? };
        free = if rightmost { free.start..start } else { start + piece.len()..free.end };
        starts[index + 1] = start;
    }
    Some(starts)
}

/// The old values of each setter that some marked field shows beyond doubt.
#[derive(Default)]
pub struct KnownValues(FxHashMap<SmolStr, Vec<SmolStr>>);

/// The information that decided among the splits of a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SplitBasis {
    OtherMarkers,
    GivenValues,
    Guess,
}

impl KnownValues {
    /// The most setters of one pattern for which a value is tried, since each try searches the text.
    pub const MAX_SETTERS: usize = 64;

    /// Records the values that are the same in every split of this text.
    pub fn add(&mut self, pattern: &Pattern, text: &str) {
        let Some(splits) = Splits::of(pattern, text) else { return };
        for (position, name) in pattern.setters().enumerate().filter(|(position, _)| splits.is_certain(*position)) {
            let values = self.0.entry(name.into()).or_default();
            if values.len() <= MAX_KNOWN_VALUES && !values.iter().any(|known| known == splits.value(position)) {
                values.push(splits.value(position).into());
            }
        }
    }

    /// Picks a split, first by the known values and then by the `likely` ones, which come most likely first.
    ///
    /// `is_decided` says whether the remaining splits differ in nothing that matters.
    pub fn choose_split<'p, 't>(
        &'p self,
        pattern: &'p Pattern,
        text: &'t str,
        is_decided: impl Fn(&Splits) -> bool,
        likely: impl Iterator<Item = (&'p str, &'p str)>,
    ) -> Option<(Splits<'t>, SplitBasis)> {
        let fits = |assumptions: &Assumptions<'p>, name: &'p str, value: &'p str| {
            let mut more = assumptions.clone();
            more.insert(name, value);
            Splits::assuming(pattern, text, &more).is_some()
        };
        let mut assumptions = Assumptions::default();
        for name in pattern.setters().take(Self::MAX_SETTERS) {
            let known = self.0.get(name).filter(|values| values.len() <= MAX_KNOWN_VALUES);
            let fitting: Vec<_> = known.into_iter().flatten().filter(|value| fits(&assumptions, name, value)).collect();
            if let [only] = fitting[..] {
                assumptions.insert(name, only);
            }
        }
        let by_markers = Splits::assuming(pattern, text, &assumptions)?;
        let is_decided = |splits: &Splits| is_decided(splits) && !splits.gives_one_setter_two_values(pattern);
        if is_decided(&by_markers) {
            return Some((by_markers, SplitBasis::OtherMarkers));
        }
        for (name, value) in likely.take(3 * Self::MAX_SETTERS) {
            if !assumptions.contains_key(name) && fits(&assumptions, name, value) {
                assumptions.insert(name, value);
            }
        }
        let by_values = Splits::assuming(pattern, text, &assumptions)?;
        let basis = if is_decided(&by_values) { SplitBasis::GivenValues } else { SplitBasis::Guess };
        Some((by_values, basis))
    }
}
