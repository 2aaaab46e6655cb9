//! The rule that keeps the shards of an earlier run out of this one.

use itertools::Itertools;

use super::{Entry, Run};
use crate::error::{Error, some_of};

/// Names the shards that are either from before midnight or left over from another run.
pub(super) fn day_before(run: &Run) -> Option<String> {
    let first = run.dates.first().filter(|_| run.dates.len() > 1)?;
    let early = run.entries.iter().filter(|it| it.date == Some(*first));
    let files = some_of(early.map(|entry| &entry.origin.file).dedup(), 3);
    Some(format!(
        "the run is taken to have crossed midnight, so the shards of {first} count: {files}"
    ))
}

/// A run may cross midnight, but then each test still leaves one shard.
pub(super) fn refuse_stale(run: &Run) -> Result<(), Error> {
    let (Some(&first), Some(&last)) = (run.dates.first(), run.dates.last()) else {
        return Ok(());
    };
    let found = match last.days_since(first) {
        0 => return Ok(()),
        1 => {
            let on_both_days =
                |entries: &Vec<&Entry>| !entries.iter().filter_map(|entry| entry.date).all_equal();
            let Some(entries) = run.repeats().into_iter().find(on_both_days) else {
                return Ok(());
            };
            let key = entries[0].row.key().to_string();
            format!("{key:?} on both {first} and {last}")
        }
        _ => format!("shards of {}", some_of(&run.dates, 10)),
    };
    Err(Error::expected("the shards of one run", found))
}
