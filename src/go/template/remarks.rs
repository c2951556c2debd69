//! The observations that a rendering for Cluster API returns beside its text.

use std::cell::RefCell;
use std::rc::Rc;

/// The most remarks that one rendering keeps.
const MAX_REMARKS: usize = 16;

/// Text that stands in for what only a live cluster knows.
#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    /// The variable that it stands for, such as `builtin.cluster.uid`.
    pub path: String,
    pub text: String,
}

#[derive(Debug, PartialEq)]
pub enum Remark {
    /// Go went on with a value that nobody means, such as `<no value>`.
    Tolerated(String),
    /// The template read a placeholder, so its output will differ in a live cluster.
    ReadPlaceholder(Placeholder),
}

/// Collects the distinct remarks of one rendering.
pub struct Remarks {
    placeholders: Rc<[Placeholder]>,
    made: RefCell<Vec<Remark>>,
}

impl Remarks {
    pub fn new(placeholders: Rc<[Placeholder]>) -> Self {
        Self { placeholders, made: RefCell::default() }
    }

    pub fn add(&self, remark: Remark) {
        let mut made = self.made.borrow_mut();
        if made.len() < MAX_REMARKS && !made.contains(&remark) {
            made.push(remark);
        }
    }

    pub fn track_placeholder(&self, text: &str) {
        if let Some(placeholder) = self.placeholders.iter().find(|placeholder| placeholder.text == text) {
            self.add(Remark::ReadPlaceholder(placeholder.clone()));
        }
    }

    pub fn take(&self) -> Vec<Remark> {
        self.made.take()
    }
}
