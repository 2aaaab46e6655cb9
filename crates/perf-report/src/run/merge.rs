//! A run as one file.

use std::fmt::{self, Display};

use csv_dialect::quote;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Run;
use crate::read::UNREAD;
use crate::report::Report;
use crate::revision::Revision;

impl Run {
    /// The text of one report for each schema and revision, as `cat` would join them. Rows from
    /// shards are given `revision`.
    ///
    /// Each fault leaves a line that reads back as a fault, so that checking the file cannot pass
    /// where checking the shards would not.
    pub fn merge(self, revision: &Revision) -> impl Display + use<> {
        let mut reports = IndexMap::<_, _, RandomState>::default();
        for entry in self.entries {
            let report = reports.entry((entry.schema, entry.revision));
            let report = report.or_insert_with_key(|(schema, own)| {
                Report::new(*schema, own.as_deref().unwrap_or(revision).clone(), [])
            });
            report.rows.push(entry.row);
        }
        let faults = self.faults;
        fmt::from_fn(move |f| {
            reports.values().try_for_each(|report| report.fmt(f))?;
            faults
                .iter()
                .try_for_each(|fault| writeln!(f, "{}", quote(&format!("{UNREAD}{fault}"))))
        })
    }
}
