//! The state of one rendering: its dialect, its remarks, and what it has used of its limits.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::datum::{Entries, Map};
use super::remarks::Remarks;
use super::{Datum, Dialect, Placeholder, Remark, Result};
use crate::go::regexp::{MAX_COMPILED, Regexp};
use crate::yaml::{MAX_DEPTH, SharedCounter};

const MAX_STEPS: usize = 1_000_000;
/// The most bytes that one rendering reads or makes.
const MAX_DATA: usize = 64 << 20;
/// The most bytes in the output, or in any string on the way. Kubernetes stores no object that large.
const MAX_TEXT: usize = 4 << 20;
/// The compiled size within which most patterns fit.
const SMALL_PATTERN: usize = 32 << 10;
/// The bytes that a mapping with few entries takes.
const MAP_COST: usize = 640;
/// The bytes that each entry of a mapping takes, beside its key.
pub const ENTRY_COST: usize = 96;
/// The steps of one rendering that do not count against the limit of the run. Real templates take far fewer.
const ORDINARY_STEPS: usize = 2_000;
const MAX_RUN_STEPS: usize = 20_000_000;
/// Handling this many bytes takes about as long as a step.
const BYTES_IN_STEP: usize = 64;

/// A pattern that this rendering has compiled.
pub struct CachedRegexp {
    pub regex: Regexp,
    /// The bytes of data that searching one byte of text counts as.
    pub weight: usize,
}

/// The state that all parts of one rendering share. Every string, list and mapping that a template
/// makes goes through it, so that its size is counted.
pub struct Context {
    pub dialect: Dialect,
    pub remarks: Remarks,
    steps: Cell<usize>,
    /// The bytes that were read or made so far.
    data: Cell<usize>,
    /// The steps of all the renderings of the run, to which this one adds its own when it is dropped.
    run_steps: SharedCounter,
    /// The mappings that the template has made.
    maps: RefCell<Vec<Map>>,
    patterns: RefCell<FxHashMap<String, Rc<CachedRegexp>>>,
}

impl Context {
    /// Starts a rendering, unless the earlier ones of the run have used up its limit.
    pub fn new(dialect: Dialect, placeholders: Rc<[Placeholder]>, run_steps: &SharedCounter) -> Result<Self> {
        if run_steps.get() > MAX_RUN_STEPS {
            return Err(format!(
                "the templates together run past the limit of {MAX_RUN_STEPS} steps; look for a huge range"
            ));
        }
        Ok(Self {
            dialect,
            remarks: Remarks::new(placeholders),
            steps: Cell::default(),
            data: Cell::default(),
            run_steps: run_steps.clone(),
            maps: RefCell::default(),
            patterns: RefCell::default(),
        })
    }

    /// Handles a fault after which Go goes on with `outcome`: as a remark for Cluster API, and otherwise as an error.
    pub fn tolerate(&self, reason: String, outcome: &str) -> Result<()> {
        if self.dialect == Dialect::Strict {
            return Err(reason);
        }
        self.remarks.add(Remark::Tolerated(format!("Cluster API goes on with {outcome} here: {reason}")));
        Ok(())
    }

    /// Adds a remark if the value that the template has just read is a placeholder.
    pub fn track_placeholder(&self, datum: &Datum) {
        if let Datum::Text(text) = datum {
            self.remarks.track_placeholder(text);
        }
    }

    /// Counts one step of evaluation.
    pub fn step(&self) -> Result<()> {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > MAX_STEPS {
            return Err(format!(
                "the template runs past the limit of {MAX_STEPS} steps; \
                 look for a huge range, or a template that calls itself"
            ));
        }
        Ok(())
    }

    /// Counts bytes that are read or made.
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.data.set(self.data.get().saturating_add(bytes));
        if self.data.get() > MAX_DATA {
            return Err(format!(
                "the template handles more than the limit of {} MiB of data; \
                 look for a huge count, or a value that feeds on itself",
                MAX_DATA >> 20
            ));
        }
        Ok(())
    }

    /// Counts one value of a walk through nested values.
    pub fn visit(&self, datum: &Datum, depth: usize) -> Result<()> {
        check_depth(depth)?;
        self.track_placeholder(datum);
        self.spend(size_of::<Datum>() + datum.text_len())
    }

    /// Appends text, within the limits.
    pub fn push(&self, out: &mut String, text: &str) -> Result<()> {
        check_text(out.len() + text.len())?;
        self.spend(text.len())?;
        out.push_str(text);
        Ok(())
    }

    pub fn text(&self, text: &str) -> Result<Datum> {
        check_text(text.len())?;
        self.spend(text.len() + size_of::<Datum>())?;
        Ok(Datum::Text(text.into()))
    }

    /// Makes a list. Each item is counted as it comes, so that a huge iterator fails early.
    pub fn list(&self, items: impl IntoIterator<Item = Result<Datum>>) -> Result<Datum> {
        self.spend(2 * size_of::<Datum>())?;
        let paid = items.into_iter().map(|item| self.spend(size_of::<Datum>()).and(item));
        let list = Datum::list(paid.collect::<Result<_>>()?);
        check_depth(list.list_depth())?;
        Ok(list)
    }

    pub fn map(&self, entries: Entries) -> Result<Datum> {
        self.spend(MAP_COST + entries.keys().map(|key| ENTRY_COST + key.len()).sum::<usize>())?;
        let map = Rc::new(RefCell::new(entries));
        self.maps.borrow_mut().push(Rc::clone(&map));
        Ok(Datum::Map(map))
    }

    pub fn pattern(&self, text: &str) -> Result<Rc<CachedRegexp>> {
        if let Some(known) = self.patterns.borrow().get(text) {
            return Ok(Rc::clone(known));
        }
        let compile = |size: usize, weight: usize| {
            self.spend(size)?;
            // The size has just been spent, so the limit on data bounds the memory of all patterns.
            let regex = Regexp::with_size_limit(text, size, &Default::default())
                .map_err(|reason| format!("the pattern {reason}"))?;
            Result::Ok(Rc::new(CachedRegexp { regex, weight }))
        };
        let pattern = compile(SMALL_PATTERN, 4).or_else(|_| compile(MAX_COMPILED, 1024))?;
        self.patterns.borrow_mut().insert(text.to_owned(), Rc::clone(&pattern));
        Ok(pattern)
    }
}

/// `set` can tie mappings into a cycle or a very long chain. Emptying each, while all are still held,
/// frees them with no leak and no deep recursion.
impl Drop for Context {
    fn drop(&mut self) {
        for map in self.maps.get_mut() {
            map.take();
        }
        let steps = self.steps.get() + self.data.get().min(MAX_DATA) / BYTES_IN_STEP;
        self.run_steps.add(steps.saturating_sub(ORDINARY_STEPS));
    }
}

/// Fails if a string of that many bytes would be too long.
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT {
        return Err(format!(
            "the text grows past the limit of {} MiB; look for a huge count, or a value that feeds on itself",
            MAX_TEXT >> 20
        ));
    }
    Ok(())
}

pub fn check_depth(depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(format!(
            "nesting goes past the limit of {MAX_DEPTH} levels; look for a template or a value that holds itself"
        ));
    }
    Ok(())
}
