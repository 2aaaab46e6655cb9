//! The rows between two signposts.

use super::OpsQuery;
use crate::error::{Error, excerpt, some_of};

/// As many labels as a message lists.
const MAX_LABELS: usize = 100;

pub(super) struct Window<'a> {
    /// Each is `None` once it has been passed.
    from: Option<&'a str>,
    to: Option<&'a str>,
    is_closed: bool,
    labels: Vec<String>,
}

impl<'a> Window<'a> {
    pub(super) fn new(query: &'a OpsQuery) -> Self {
        Self {
            from: query.from.as_deref(),
            to: query.to.as_deref(),
            is_closed: false,
            labels: Vec::new(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.from.is_none() && !self.is_closed
    }

    pub(super) fn pass(&mut self, label: &str) {
        if self.from.is_some() {
            self.from.take_if(|from| *from == label);
        } else if self.to.take_if(|to| *to == label).is_some() {
            self.is_closed = true;
        }
        if self.labels.len() < MAX_LABELS && self.labels.iter().all(|known| known != label) {
            self.labels.push(label.to_owned());
        }
    }

    /// Refuses a window that lacks an end, or that `is_empty`.
    pub(super) fn finish(self, is_empty: bool) -> Result<(), Error> {
        let expected = match (self.from, self.to) {
            (Some(from), _) => format!("a signpost {} to start from", excerpt(from)),
            (_, Some(to)) => format!("a signpost {} after the start", excerpt(to)),
            _ if is_empty => "ops in the window".to_owned(),
            _ => return Ok(()),
        };
        let labels = some_of(self.labels.iter().map(excerpt), MAX_LABELS);
        let found = format!("none; signposts in the file: {labels}");
        Err(Error::expected(expected, found))
    }
}
