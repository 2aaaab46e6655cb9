//! Reading many texts that have few headers between them.

use std::sync::Arc;

use super::Rows;
use super::header::Header;

/// Enough for every layout of a run's shards, and few enough to search.
const MAX_HEADERS: usize = 32;

/// Reads many shards faster than [`Rows::new`] does, by working out each header only once.
///
/// ```
/// let mut reader = perf_report::Reader::new();
/// for shard in ["Model, Setting, Batch\nvit, , 8", "Model, Setting, Batch\nbert, , 8"] {
///     for row in reader.rows(shard) {
///         assert_eq!(row?.key().batch(), Some(8));
///     }
/// }
/// # Ok::<(), perf_report::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    /// Each header line is kept with its parsed form, the oldest first, since shards repeat them.
    headers: Vec<(String, Arc<Header>)>,
}

impl Reader {
    /// A reader that has seen no header.
    pub fn new() -> Self {
        Self::default()
    }

    /// What [`Rows::new`] gives for `text`, whatever was read before.
    pub fn rows<'a>(&'a mut self, text: &'a str) -> Rows<'a> {
        Rows::with_reader(text, Some(self))
    }

    pub(super) fn recall(&self, line: &str) -> Option<Arc<Header>> {
        let (_, header) = self.headers.iter().find(|(known, _)| known == line)?;
        Some(Arc::clone(header))
    }

    pub(super) fn remember(&mut self, line: &str, header: &Arc<Header>) {
        if self.headers.len() == MAX_HEADERS {
            self.headers.remove(0);
        }
        self.headers.push((line.to_owned(), Arc::clone(header)));
    }
}
