//! Keeping a run within its limits.

use std::sync::Arc;

use super::{Entry, Fault, Origin, Run};
use crate::import::PastRun;
use crate::limits::{MAX_FAULTS_IN_FILE, MAX_RESULTS, MAX_VALUES, check_name, too_many_results};

impl Run {
    /// Adds `entry`, or a fault in its place. The one that overfills the run leaves the last.
    pub(super) fn keep(&mut self, entry: Entry) {
        if self.is_full {
            return;
        }
        let (row, key) = (&entry.row, entry.row.key());
        self.values += row.measurements.len() + row.remarks.len();
        self.is_full = self.entries.len() == MAX_RESULTS || self.values > MAX_VALUES;
        match check_name(key.model()).and(check_name(key.setting())) {
            _ if self.is_full => self
                .faults
                .push(Fault::of(entry.origin, too_many_results())),
            Err(error) => self.faults.push(Fault::of(entry.origin, error)),
            Ok(()) => self.entries.push(entry),
        }
    }

    /// The same for a row of a whole history.
    pub(super) fn keep_past(&mut self, entry: &Entry, run: &Arc<PastRun>) {
        self.is_full |= self.past.len() == MAX_RESULTS;
        match self.is_full {
            true => self
                .faults
                .push(Fault::of(entry.origin.clone(), too_many_results())),
            false => self.past.push((entry.row.clone(), Arc::clone(run))),
        }
    }

    /// Whether to go on with `file`, before which the run had so many faults.
    pub(super) fn may_continue(&mut self, file: &str, faults_before: usize) -> bool {
        if self.faults.len() - faults_before < MAX_FAULTS_IN_FILE {
            return !self.is_full;
        }
        let rest = "the rest is not read";
        let limit = format_args!("expected fewer than {MAX_FAULTS_IN_FILE} bad lines; {rest}");
        self.faults.push(Fault::of(Origin::of(file), limit));
        false
    }
}
